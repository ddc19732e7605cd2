/** Works out what a resume, a fork or an `ask` continues, before anything is reserved. */
import { listed } from "../harness/options.ts";
import { type HarnessName, namesWith, partOf, supports } from "../harness/registry.ts";
import { NoSuchSession, type SavedSession } from "../harness/saved.ts";
import type { Place, Wanted } from "../harness/session.ts";
import { ownEndpoint } from "../settings/destination.ts";
import { findSession, locateSession, readLatest } from "../settings/read.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { isSessionId, storedId } from "../system/ids.ts";
import { Refusal, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { amend, type Amendment, type Changed } from "./amend.ts";
import { nearestName } from "./lookup.ts";
import type { AgentRecord, Profile } from "./model.ts";
import { newProfile } from "./profile.ts";

/** The saved session to continue, with the place and the profile that it will run with. */
export interface Target {
  harness: HarnessName;
  saved: SavedSession;
  /** The session's own folder, and the environment that finds its store. */
  place: Place;
  profile: Profile;
  changed: Changed[];
}

/** The shell that a command came from. */
export interface Shell {
  env: Env;
  /** Its command line accepts that the history goes to the endpoint of this shell. */
  acceptEndpoint?: boolean;
  amendment?: Amendment;
}

async function targetFor(
  name: string,
  found: SavedSession,
  shell: Shell,
  own: Profile,
): Promise<Target> {
  const { tool: harness, settings, endpoints: recorded } = own;
  const { withReport } = await partOf(harness, "sessions");
  const reported = settings && withReport ? withReport(found, settings) : found;
  const env = withChanges(shell.env, own.variables);
  const { saved, profile, changed, cwd } = await amend(
    harness,
    { saved: reported ?? found, profile: { ...own, settings: reported ? settings : null } },
    shell.amendment ?? {},
    { name, env },
  );
  const place = { env, cwd };
  const { options } = profile;
  if (!shell.acceptEndpoint) {
    place.env = await ownEndpoint({ harness, saved, place, options, recorded, shell: shell.env });
  }
  const endpoints = (await partOf(harness, "routing")).endpoints(place, options);
  const session = !own.basis && { sessionId: saved.id, sessionFile: saved.location };
  return {
    harness,
    saved,
    place,
    changed,
    profile: { ...profile, endpoints, directory: cwd, ...session },
  };
}

/** The harness has saved nothing of this agent's conversation. */
export class Unsaved extends Refusal<"not-resumable"> {
  constructor(name: string) {
    super(
      "not-resumable",
      `${name}'s last session had no turn, or has no file any more, so there is nothing to resume. ` +
        "Launch or fork it again, or adopt a session by its id from `hcom sessions --all`.",
    );
  }
}

/** The session that an agent's profile continues. Throws {@link Unsaved} if there is none. */
export async function targetOf(
  name: string,
  profile: Profile,
  shell: Shell,
  wanted: Wanted,
): Promise<Target> {
  const { tool, sessionId, sessionFile, directory, basis } = profile;
  if (!supports(tool, "tui")) {
    throw refuse(
      "not-resumable",
      `${name} joined from ${tool}, which hcom cannot start. Start it yourself, then run \`hcom start --as ${name}\`.`,
    );
  }
  if (!sessionId) throw new Unsaved(name);
  const place = {
    env: withChanges(shell.env, profile.variables),
    cwd: directory,
    everywhere: true,
  };
  const { limitingByFolder = "" } = (await partOf(tool, "tui")).grammar;
  const limits = wanted.limits || profile.options.some(([name]) => listed(limitingByFolder, name));
  const read = (id: string, location: string | null): Promise<SavedSession | undefined> =>
    locateSession(tool, id, place, location).then(
      (session) => readLatest(tool, session, { ...wanted, limits }),
      (error) => error instanceof NoSuchSession ? undefined : Promise.reject(error),
    );
  const saved = await read(sessionId, sessionFile);
  if (saved) return targetFor(name, saved, shell, { ...profile, basis: null });
  const earlier = basis && await read(basis.id, basis.location);
  // If the source has had a turn since the fork, forking it again would give a different history.
  if (!earlier || (earlier.promptedAt ?? 0) > (basis.forkedAt ?? Infinity)) throw new Unsaved(name);
  const isCleared = basis.forkedAt === undefined;
  return targetFor(name, { ...earlier, cwd: directory, isCleared }, shell, profile);
}

/**
 * The session with this id. If an agent has held it, that agent's options and limits apply again.
 */
export async function targetById(
  store: Store,
  id: string,
  shell: Shell,
  wanted: Wanted,
): Promise<Target> {
  const holder = store.get<AgentRecord>(
    "SELECT * FROM principals WHERE sessionId = ? ORDER BY createdAt DESC LIMIT 1",
    storedId(id),
  );
  if (holder && supports(holder.tool, "tui")) {
    return await targetOf(holder.name, { ...holder, tag: null }, shell, wanted);
  }
  const place = { env: shell.env, cwd: Deno.cwd(), everywhere: true };
  const found: Target[] = [];
  for (const harness of isSessionId(id) ? namesWith("tui") : []) {
    const saved = await findSession(harness, id, place, { ...wanted, limits: true }).catch(
      (error) => {
        if (!(error instanceof NoSuchSession)) throw error;
      },
    );
    if (!saved) continue;
    const options = (await partOf(harness, "tui")).optionsOf?.(saved) ?? [];
    const profile = { ...await newProfile(harness, place, options), endpoints: null };
    found.push(await targetFor(id, saved, shell, profile));
  }
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    throw refuse(
      "not-resumable",
      `Several harnesses have a session ${id}. Resume it with \`hcn interactive\`.`,
    );
  }
  throw refuse(
    "unknown-agent",
    `${id} is no agent's name and neither a session's id nor its first four characters or more.${
      nearestName(store, id)
    } See \`hcom list --stopped\` and \`hcom sessions --all\`.`,
  );
}
