/** Works out what a resume, a fork or an `ask` continues, before anything is reserved. */
import { resolve } from "node:path";
import { type Endpoints, EVERY_PROVIDER } from "../harness/endpoint.ts";
import { type Grammar, listed, type NativeOption } from "../harness/options.ts";
import { type HarnessName, namesWith, partOf, supports } from "../harness/registry.ts";
import { NoSuchSession, type SavedSession } from "../harness/saved.ts";
import type { Place, Wanted } from "../harness/session.ts";
import { ownEndpoint } from "../settings/destination.ts";
import { findSession, locateSession, readLatest } from "../settings/read.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import { isSessionId, storedId } from "../system/ids.ts";
import { asObject, asText, sameJson } from "../system/json.ts";
import { expandPath } from "../system/paths.ts";
import { attempt } from "../system/process.ts";
import { Refusal, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { amend, type Amendment, type Changed } from "./amend.ts";
import { lastStop } from "./events.ts";
import { nearestName, newestRecords, recordOf } from "./lookup.ts";
import type { AgentRecord, Profile } from "./model.ts";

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

/** An unset variable is kept as "", so that a later shell's own value does not move the store. */
async function storeVariables(harness: HarnessName, { env, cwd }: Place): Promise<Env> {
  const { variables, carried = [] } = await partOf(harness, "sessions");
  return Object.fromEntries([
    ...variables.map((name) => [name, env[name] ? expandPath(cwd, env[name], env.HOME) : ""]),
    ...carried.map((name) => [name, env[name] ?? ""]),
  ]);
}

/** The agent may be in another folder when its options are replayed. */
function withWholePaths(
  { paths = "" }: Grammar,
  options: NativeOption[],
  cwd: string,
): NativeOption[] {
  const whole = (value: string): string => {
    const path = resolve(cwd, value);
    return value !== "" && attempt(() => exists(path)) ? path : value;
  };
  return options.map((
    [name, ...values],
  ) => [name, ...listed(paths, name) ? values.map(whole) : values]);
}

/** The profile of an agent that starts, or was started, in this place with these options. */
export async function newProfile(
  harness: HarnessName,
  place: Place,
  options: NativeOption[],
): Promise<Profile> {
  const routing = await partOf(harness, "routing");
  const keyless = routing.withoutKeys(options);
  const stored = withWholePaths((await partOf(harness, "tui")).grammar, keyless, place.cwd);
  const lostKey: Endpoints = sameJson(keyless, options)
    ? {}
    : { [EVERY_PROVIDER]: { where: {}, keys: [], keyInOptions: true } };
  return {
    tool: harness,
    tag: null,
    directory: place.cwd,
    options: stored,
    variables: await storeVariables(harness, place),
    endpoints: { ...routing.endpoints(place, stored), ...lostKey },
    settings: null,
    sessionId: null,
    sessionFile: null,
  };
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
  const [place, { options }] = [{ env, cwd }, profile];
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
  const unsaved = new Unsaved(name);
  if (!sessionId) throw unsaved;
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
  // A source that has had a turn since would give another fork than the one that was made.
  if (!earlier || (earlier.promptedAt ?? 0) > (basis.forkedAt ?? Infinity)) throw unsaved;
  const isCleared = basis.forkedAt === undefined;
  return targetFor(name, { ...earlier, cwd: directory, isCleared }, shell, profile);
}

/** For `--fresh-principal`: what the name last ran, from its stop record. No principal comes from it. */
export function lastProfile(store: Store, name: string): Profile {
  const stop = lastStop(store, name);
  const { tool, tag, directory, variables, session_id, transcript_path } = asObject(
    stop?.data.snapshot,
  );
  if (stop && typeof tool === "string") {
    const {
      options = [],
      endpoints = null,
      settings = null,
      basis,
      team,
      movedFrom,
      ownPermissions,
    } = recordOf(store, stop.principal) ??
      {};
    return {
      tool,
      tag: asText(tag) ?? null,
      directory: asText(directory) ?? "/",
      options,
      endpoints,
      settings,
      basis,
      team,
      movedFrom,
      ownPermissions,
      variables: asObject(variables) as Env,
      sessionId: asText(session_id) ?? null,
      sessionFile: asText(transcript_path) ?? null,
    };
  }
  const remedy = isSessionId(session_id) ? `hcom resume ${session_id}` : "hcn sessions --all";
  throw refuse(
    "not-resumable",
    `No record says what ${name} last ran. Try \`${remedy}\`, and adopt the session by its id.`,
  );
}

/** A session that is named by its id. If an agent has held it, that agent's limits come with it. */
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

/** The names whose newest lifecycle holds this session. Resuming by one of them keeps its principal. */
export function namesHolding(store: Store, sessionId: string): string[] {
  return store.all<AgentRecord>("SELECT * FROM principals WHERE sessionId = ?", storedId(sessionId))
    .filter(({ id, name }) => newestRecords(store, name)[0].id === id).map(({ name }) => name);
}
