/** The three ways to continue a session. Only a tracked resume keeps the principal. */
import { HARNESSES, type HarnessName } from "../harness/registry.ts";
import { type NativeOption, splitArguments, without } from "../harness/options.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place, Wanted } from "../harness/session.ts";
import type { Env } from "../system/environment.ts";
import type { JsonObject } from "../system/json.ts";
import type { Store } from "../system/store.ts";
import { lastStop } from "./events.ts";
import { assertFree, type Claim } from "./lifecycle.ts";
import { settle } from "./liveness.ts";
import { currentBinding, knownName } from "./lookup.ts";
import { lastProfile, storeVariables, type Target, targetById, targetOf } from "./target.ts";

/** What to reserve and what to start. */
export interface Intent {
  claim: Pick<Claim, "name" | "origin" | "profile" | "keep">;
  harness: HarnessName;
  place: Place;
  options: NativeOption[];
  saved?: SavedSession;
  prompt?: string;
  /** For the `started` event. */
  facts: JsonObject;
}

export interface Naming {
  name?: string;
  tag?: string;
}

function intentOf(
  { harness, place, saved, profile }: Target,
  claim: Omit<Intent["claim"], "profile">,
  changes = {},
  facts = {},
): Intent & { saved: SavedSession } {
  return {
    claim: { ...claim, profile: { ...profile, ...changes } },
    harness,
    place,
    options: profile.options,
    saved,
    facts,
  };
}

export async function launching(
  harness: HarnessName,
  args: string[],
  place: Place,
  { name, tag }: Naming,
): Promise<Intent> {
  const { grammar } = await HARNESSES[harness].tui();
  const { options, prompt } = splitArguments(grammar, args);
  const profile = {
    tool: harness,
    tag: tag ?? null,
    directory: place.cwd,
    options: without(grammar.once, options),
    variables: await storeVariables(harness, place),
    sessionId: null,
    sessionFile: null,
  };
  return {
    claim: { name, origin: "launched", profile },
    harness,
    place,
    options,
    prompt,
    facts: {},
  };
}

export async function trackedResume(
  store: Store,
  name: string,
  env: Env,
  wanted: Wanted,
): Promise<Intent & { saved: SavedSession }> {
  await settle(store, name);
  const binding = store.transaction(() => {
    const current = currentBinding(store, name);
    assertFree(store, name);
    return current;
  });
  return intentOf(await targetOf(name, binding, env, wanted), {
    name,
    origin: "resumed",
    keep: binding.id,
  });
}

/** The same name and session under a new principal, on the user's explicit word. */
export async function downgrade(store: Store, name: string, env: Env): Promise<Intent> {
  await settle(store, name);
  assertFree(store, name);
  const target = await targetOf(name, lastProfile(store, name), env, {});
  return intentOf(target, { name, origin: "downgraded" }, {}, {
    replaces: lastStop(store, name)?.principal,
  });
}

export async function adoption(
  sessionId: string,
  env: Env,
  { name, tag }: Naming,
): Promise<Intent> {
  return intentOf(await targetById(sessionId, env, {}), { name, origin: "adopted" }, {
    tag: tag ?? null,
  });
}

/** The source, a name or a session id, may be running. */
export async function forking(
  store: Store,
  typed: string,
  env: Env,
  { name, tag }: Naming,
): Promise<Intent> {
  const source = knownName(store, typed);
  const binding = source === undefined
    ? undefined
    : store.transaction(() => currentBinding(store, source));
  const wanted = { provider: true };
  const target = binding
    ? await targetOf(binding.name, binding, env, wanted)
    : await targetById(typed, env, wanted);
  const changes = { tag: tag ?? target.profile.tag, sessionId: null, sessionFile: null };
  return intentOf(target, { name, origin: "forked" }, changes, {
    forked_from: binding?.id,
    source_session: target.saved.id,
  });
}
