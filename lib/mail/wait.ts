/** `hcom wait`: tells when an agent has nothing left to do, or cannot go on alone. */
import { lastOutcome } from "../agent/events.ts";
import { observe } from "../agent/liveness.ts";
import { currentRecord, instanceOf, needName } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import { resetState } from "../agent/resetting.ts";
import { unreadOf } from "../agent/unread.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { tagged } from "./address.ts";
import { NEEDS_PERSON, OBSTACLES } from "./model.ts";

/** How one agent stands at the end of a wait. `busy` has a turn, mail or a reset still to finish. */
export type Waited = {
  name: string;
  state: "idle" | "waiting" | "stopped" | "busy";
  /** What it needs a person for, or that its last turn did not complete. */
  detail?: string;
};

export function standingOf(store: Store, { id, name }: AgentRecord): Waited {
  // Read the mail before the activity. Mail is settled only after the turn that it starts has been
  // recorded, so in this order an agent cannot seem idle between the two.
  const { waiting = 0, sending = 0, paused = 0 } = unreadOf(store, id);
  const row = instanceOf(store, name);
  const liveness = row?.principal === id ? observe([row])[0].liveness : "gone";
  if (!row || liveness === "gone" || liveness === "ending") return { name, state: "stopped" };
  if (row.mode === "joined" || liveness === "orphaned") {
    throw refuse(
      "not-watched",
      `Nothing reports what ${name} is doing, as it joined or has lost its launcher. Stop it, and run \`hcom resume ${name}\`.`,
    );
  }
  const { activity, obstacle } = row;
  if (activity?.state === "waiting") return { name, state: "waiting", detail: activity.waitingFor };
  if (activity?.state !== "idle") return { name, state: "busy" };
  const reset = resetState(store, id, row);
  if (reset === "stuck") {
    return { name, state: "waiting", detail: `its reset is stuck; run hcom reset ${name}` };
  }
  if (waiting > 0 && obstacle && NEEDS_PERSON.includes(obstacle)) {
    return { name, state: "waiting", detail: `its mail waits, because ${OBSTACLES[obstacle]}` };
  }
  if (waiting + sending > 0 || reset) {
    return { name, state: "busy" };
  }
  if (paused > 0) return { name, state: "waiting", detail: "its mail is paused" };
  const outcome = activity.turn && lastOutcome(store, id);
  if (!outcome || outcome === "completed") return { name, state: "idle" };
  const detail = outcome === "failed" ? "its last turn failed" : "its last turn was stopped";
  return { name, state: "idle", detail };
}

/**
 * Waits until all the named agents are idle or, with `any`, until one is. The wait ends at once
 * when one of them stops or needs a person.
 */
export async function waitFor(
  store: Store,
  names: readonly string[],
  { any = false, within, signal }: { any?: boolean; within: number; signal?: AbortSignal },
): Promise<{ agents: Waited[]; timedOut: boolean }> {
  const named = (typed: string): string[] =>
    typed.endsWith("-") ? tagged(store, typed).map(({ name }) => name) : [needName(store, typed)];
  const wanted = [...new Set(names.flatMap(named))].map((name) => currentRecord(store, name));
  let agents: Waited[] = [];
  const isOver = await store.until(() => {
    agents = wanted.map((agent) => standingOf(store, agent));
    const done = agents.filter(({ state }) => state !== "busy");
    return done.length === agents.length || done.some(({ state }) => any || state !== "idle");
  }, { within, signal, every: 500 });
  return { agents, timedOut: !isOver };
}
