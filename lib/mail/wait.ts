/** `hcom wait`: tells when an agent has nothing left to do, or cannot go on alone. */
import { observe } from "../agent/liveness.ts";
import { currentRecord, instanceOf, needName } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import { unreadOf } from "../agent/unread.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { NEEDS_PERSON, OBSTACLES } from "./model.ts";
import { isResetting } from "./resetting.ts";

/** How one agent stands at the end of a wait. `busy` has a turn, mail or a reset still to finish. */
export type Waited = {
  name: string;
  state: "idle" | "waiting" | "stopped" | "busy";
  /** What it needs a person for. */
  detail?: string;
};

export function standingOf(store: Store, { id, name }: AgentRecord): Waited {
  // The mail is read first. It is settled only after the turn that it starts has been recorded.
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
  if (waiting > 0 && obstacle && NEEDS_PERSON.includes(obstacle)) {
    return { name, state: "waiting", detail: `its mail waits, because ${OBSTACLES[obstacle]}` };
  }
  if (waiting + sending > 0 || (store.isCurrent && isResetting(store, row))) {
    return { name, state: "busy" };
  }
  return paused > 0
    ? { name, state: "waiting", detail: "its mail is paused" }
    : { name, state: "idle" };
}

/** Ends when all are idle, or with `any` one is. It ends at once when one stops or needs a person. */
export async function waitFor(
  store: Store,
  names: readonly string[],
  { any = false, within, signal }: { any?: boolean; within: number; signal?: AbortSignal },
): Promise<{ agents: Waited[]; timedOut: boolean }> {
  const wanted = [...new Set(names.map((typed) => needName(store, typed)))]
    .map((name) => currentRecord(store, name));
  let agents: Waited[] = [];
  const isOver = await store.until(() => {
    agents = wanted.map((agent) => standingOf(store, agent));
    const done = agents.filter(({ state }) => state !== "busy");
    return done.length === agents.length || done.some(({ state }) => any || state !== "idle");
  }, { within, signal, every: 500 });
  return { agents, timedOut: !isOver };
}
