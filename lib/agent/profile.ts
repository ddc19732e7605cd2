/** Builds an agent's profile: from a launch's place and options, or from the record of its last stop. */
import { type Endpoints, EVERY_PROVIDER } from "../harness/endpoint.ts";
import { type Grammar, listed, type NativeOption } from "../harness/options.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import type { Env } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import { isSessionId } from "../system/ids.ts";
import { asObject, asText, sameJson } from "../system/json.ts";
import { expandPath, resolve } from "../system/paths.ts";
import { attempt } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { lastStop } from "./events.ts";
import { recordOf } from "./lookup.ts";
import type { Profile } from "./model.ts";

/**
 * The variables that locate the harness's session store. An unset one is kept as "", so that its
 * value in a later shell does not move the store.
 */
async function storeVariables(harness: HarnessName, { env, cwd }: Place): Promise<Env> {
  const { variables, carried = [] } = await partOf(harness, "sessions");
  return Object.fromEntries([
    ...variables.map((name) => [name, env[name] ? expandPath(cwd, env[name], env.HOME) : ""]),
    ...carried.map((name) => [name, env[name] ?? ""]),
  ]);
}

/**
 * Makes the paths in options absolute, as the agent may be in another folder when they are
 * replayed.
 */
function withWholePaths(
  { paths = "" }: Grammar,
  options: NativeOption[],
  cwd: string,
): NativeOption[] {
  const whole = (value: string): string => {
    const path = resolve(cwd, value);
    return value !== "" && attempt(() => exists(path)) ? path : value;
  };
  return options.map(([name, ...values]) => {
    return listed(paths, name) ? [name, ...values.map(whole)] : [name, ...values];
  });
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

/**
 * For `--fresh-principal`: the profile that this name last ran with, from its latest stop event.
 */
export function lastProfile(store: Store, name: string): Profile {
  const stop = lastStop(store, name);
  const { tool, tag, directory, variables, session_id, transcript_path } = asObject(
    stop?.data.snapshot,
  );
  if (stop && typeof tool === "string") {
    const record = recordOf(store, stop.principal);
    return {
      tool,
      tag: asText(tag) ?? null,
      directory: asText(directory) ?? "/",
      options: record?.options ?? [],
      endpoints: record?.endpoints ?? null,
      settings: record?.settings ?? null,
      basis: record?.basis,
      team: record?.team,
      movedFrom: record?.movedFrom,
      ownPermissions: record?.ownPermissions,
      resetAt: record?.resetAt,
      resetOff: record?.resetOff,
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
