/** Plans a launch, a resume, an adoption or a fork. Only a tracked resume keeps the principal. */
import { type NativeOption, splitArguments, without } from "../harness/options.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place, Wanted } from "../harness/session.ts";
import { assertClosed } from "../settings/writer.ts";
import type { JsonObject } from "../system/json.ts";
import type { Store } from "../system/store.ts";
import type { Changed } from "./amend.ts";
import { lastStop } from "./events.ts";
import { assertFree, assertNoWriter, type Claim } from "./lifecycle.ts";
import { currentRecord, knownName } from "./lookup.ts";
import type { Profile } from "./model.ts";
import { lastProfile, newProfile } from "./profile.ts";
import { settle } from "./sweep.ts";
import { type Shell, type Target, targetById, targetOf } from "./target.ts";

/** What to reserve and what to start. */
export interface Intent {
  claim: Pick<Claim, "name" | "origin" | "profile" | "keep" | "startsAfresh">;
  harness: HarnessName;
  place: Place;
  options: NativeOption[];
  saved?: SavedSession;
  prompt?: string;
  changed?: Changed[];
  /** For the `started` event. */
  facts: JsonObject;
}

export interface Naming {
  name?: string;
  tag?: string;
}

function intentOf(
  { harness, place, saved, profile, changed }: Target,
  claim: Omit<Intent["claim"], "profile">,
  changes: Partial<Profile> = {},
  facts: JsonObject = {},
): Intent & { saved: SavedSession } {
  return {
    claim: { ...claim, profile: { ...profile, ...changes } },
    harness,
    place,
    options: profile.options,
    saved,
    changed,
    facts: { ...facts, ...(changed.length > 0 && { changed }) },
  };
}

/**
 * Refuses a session that is open elsewhere. The store is checked first, as it can name the agent.
 */
async function assertUnopened(store: Store, target: Target, name?: string): Promise<void> {
  store.transaction(() => {
    if (name !== undefined) assertFree(store, name);
    assertNoWriter(store, target.profile, false);
  });
  if (!target.profile.basis) await assertClosed(target.harness, target.saved.id, target.place);
}

/** Plans a new agent from the harness's own arguments. */
export async function launching(
  harness: HarnessName,
  args: string[],
  place: Place,
  { name, tag }: Naming,
): Promise<Intent> {
  const { grammar } = await partOf(harness, "tui");
  const { options, prompt } = splitArguments(grammar, args);
  const profile = {
    ...await newProfile(harness, place, without(grammar.once, options)),
    tag: tag ?? null,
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

/** Plans to continue a stopped agent's session under its name and its principal. */
export async function trackedResume(
  store: Store,
  name: string,
  shell: Shell,
  wanted: Wanted,
): Promise<Intent & { saved: SavedSession }> {
  await settle(store, name);
  const agent = store.transaction(() => {
    const current = currentRecord(store, name);
    assertFree(store, name);
    return current;
  });
  const target = await targetOf(name, agent, shell, wanted);
  await assertUnopened(store, target, name);
  return intentOf(target, { name, origin: "resumed", keep: agent.id });
}

/** For `--fresh-principal`: plans to continue the same name and session under a new principal. */
export async function downgrade(store: Store, name: string, shell: Shell): Promise<Intent> {
  await settle(store, name);
  assertFree(store, name);
  const target = await targetOf(name, lastProfile(store, name), shell, {});
  await assertUnopened(store, target, name);
  return intentOf(target, { name, origin: "downgraded" }, {}, {
    replaces: lastStop(store, name)?.principal,
  });
}

/** Plans a new agent that continues the session with this id. */
export async function adoption(
  store: Store,
  sessionId: string,
  shell: Shell,
  { name, tag }: Naming,
): Promise<Intent> {
  await settle(store);
  const target = await targetById(store, sessionId, shell, {});
  await assertUnopened(store, target);
  return intentOf(target, { name, origin: "adopted" }, { tag: tag ?? null });
}

/**
 * Plans a new agent on a copy of a session. `typed` is a name or a session id, and may be running.
 */
export async function forking(
  store: Store,
  typed: string,
  shell: Shell,
  { name, tag }: Naming,
): Promise<Intent> {
  const source = knownName(store, typed);
  const agent = source === undefined
    ? undefined
    : store.transaction(() => currentRecord(store, source));
  const wanted = { provider: true };
  const target = agent
    ? await targetOf(agent.name, agent, shell, wanted)
    : await targetById(store, typed, shell, wanted);
  const { id, location, isCleared } = target.saved;
  const changes = {
    tag: tag ?? target.profile.tag,
    sessionId: null,
    sessionFile: null,
    basis: { id, location, ...(!isCleared && { forkedAt: Date.now() }) },
  };
  return intentOf(target, { name, origin: "forked" }, changes, {
    forked_from: agent?.id,
    source_session: target.saved.id,
  });
}
