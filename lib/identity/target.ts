/** Works out what a resume, a fork or an `ask` continues, before anything is reserved. */
import { HARNESS_NAMES, HARNESSES, type HarnessName, isHarness } from "../harness/registry.ts";
import { NoSuchSession, type SavedSession } from "../harness/saved.ts";
import type { Place, Wanted } from "../harness/session.ts";
import { findSession, readLatest } from "../settings/read.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { exists, realFolder } from "../system/files.ts";
import { isSessionId, storedId } from "../system/ids.ts";
import { asObject, asText } from "../system/json.ts";
import { resolve } from "../system/paths.ts";
import type { Store } from "../system/store.ts";
import { lastStop } from "./events.ts";
import { bindingOf, newestBindings } from "./lookup.ts";
import { type Binding, type Profile, refuse } from "./model.ts";

export interface Target {
  harness: HarnessName;
  saved: SavedSession;
  /** The session's own folder, and the environment that finds its store. */
  place: Place;
  profile: Profile;
}

/** An unset variable is kept as "", so that a later shell's own value does not move the store. */
export async function storeVariables(harness: HarnessName, { env, cwd }: Place): Promise<Env> {
  const { variables } = await HARNESSES[harness].sessions();
  return Object.fromEntries(
    variables.map((name) => [name, env[name] ? resolve(cwd, env[name], env.HOME) : ""]),
  );
}

function targetFor(harness: HarnessName, saved: SavedSession, env: Env, profile: Profile): Target {
  const cwd = realFolder(saved.cwd);
  if (!cwd) {
    throw refuse("not-resumable", `The session's folder, ${saved.cwd}, is gone. Create it again.`);
  }
  return {
    harness,
    saved,
    place: { env, cwd },
    profile: { ...profile, directory: cwd, sessionId: saved.id, sessionFile: saved.path },
  };
}

export async function targetOf(
  name: string,
  profile: Profile,
  base: Env,
  wanted: Wanted,
): Promise<Target> {
  const { tool, sessionId, sessionFile, directory } = profile;
  if (!isHarness(tool)) {
    throw refuse(
      "not-resumable",
      `${name} joined from ${tool}, which hcom cannot start. Start it yourself, then run \`hcom start --as ${name}\`.`,
    );
  }
  const unsaved = refuse(
    "not-resumable",
    `${name}'s last session had no turn, or has no file any more, so there is nothing to resume. ` +
      "Launch or fork it again, or adopt one from `hcn sessions --all` with `hcom resume ID`.",
  );
  if (!sessionId) throw unsaved;
  const env = withChanges(base, profile.variables);
  const saved = sessionFile && exists(sessionFile) && (await HARNESSES[tool].sessions()).opensByPath
    ? await readLatest(tool, sessionId, sessionFile, wanted)
    : await findSession(tool, sessionId, { env, cwd: directory, everywhere: true }, wanted)
      .catch((error) => Promise.reject(error instanceof NoSuchSession ? unsaved : error));
  return targetFor(tool, saved, env, profile);
}

/** For `--fresh-principal`: what the name last ran, from its stop record. No principal comes from it. */
export function lastProfile(store: Store, name: string): Profile {
  const stop = lastStop(store, name);
  const { tool, tag, directory, variables, session_id, transcript_path } = asObject(
    stop?.data.snapshot,
  );
  if (stop && typeof tool === "string") {
    return {
      tool,
      tag: asText(tag) ?? null,
      directory: asText(directory) ?? "/",
      options: bindingOf(store, stop.principal)?.options ?? [],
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

/** A session that is named by its id alone. */
export async function targetById(id: string, env: Env, wanted: Wanted): Promise<Target> {
  const place = { env, cwd: Deno.cwd(), everywhere: true };
  const found: Target[] = [];
  for (const harness of isSessionId(id) ? HARNESS_NAMES : []) {
    const saved = await findSession(harness, id, place, wanted).catch((error) => {
      if (!(error instanceof NoSuchSession)) throw error;
    });
    if (!saved) continue;
    const variables = await storeVariables(harness, place);
    const profile = {
      tool: harness,
      tag: null,
      directory: "",
      options: [],
      variables,
      sessionId: null,
      sessionFile: null,
    };
    found.push(targetFor(harness, saved, withChanges(env, variables), profile));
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
    `${id} is no agent's name and no session's id. See \`hcom list --stopped\` and \`hcn sessions --all\`.`,
  );
}

/** The names whose newest lifecycle holds this session. Resuming by one of them keeps its principal. */
export function namesHolding(store: Store, sessionId: string): string[] {
  return store.all<Binding>("SELECT * FROM principals WHERE sessionId = ?", storedId(sessionId))
    .filter(({ id, name }) => newestBindings(store, name)[0].id === id).map(({ name }) => name);
}
