/** `hcom stop`: ends an agent's processes, and records that it should not run. */
import { DAEMONS } from "../harness/registry.ts";
import { type Ending, endOwned, withProcesses } from "../system/owned.ts";
import { isAlive, locate } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { advance, rollBack, updateRecord } from "./lifecycle.ts";
import { isUnseen, otherAgents, seenOf, unseen } from "./liveness.ts";
import {
  allInstances,
  currentRecords,
  instanceByProcess,
  instanceOf,
  newestRecords,
} from "./lookup.ts";
import type { AgentRecord } from "./model.ts";
import { forgetWriter, retire } from "./sweep.ts";

export interface Stop extends Pick<Ending, "signalled" | "shared"> {
  result: "stopped" | "untracked" | "not running";
}

const NOTHING = { signalled: [], shared: [] };
const SPAWN_MS = 40_000;

/** The process id of every launch of this principal that has stopped. */
function launchesOf(store: Store, principal: string | undefined): string[] {
  return store.all<{ id: string }>(
    `SELECT data ->> 'process_id' AS id FROM events
     WHERE principal = ? AND action = 'stopped' AND id IS NOT NULL`,
    principal,
  ).map(({ id }) => id);
}

/** What `all` means: the tracked agents, the lost ones, and the stopped ones that have left a process behind. */
export function everyName(store: Store): string[] {
  const stopped = store.all<{ name: string; id: string }>(
    `SELECT name, data ->> 'process_id' AS id
     FROM (SELECT name, id AS principal, max(createdAt) FROM principals GROUP BY name)
     JOIN events USING (principal) WHERE action = 'stopped'`,
  );
  const left = new Set(withProcesses(stopped.map(({ id }) => id)));
  const lost = currentRecords(store).filter(({ shouldRun }) => shouldRun);
  return [...allInstances(store), ...lost, ...stopped.filter(({ id }) => left.has(id))]
    .map(({ name }) => name);
}

/**
 * For `--gone`: accepts that the agent's unseen processes have ended. Returns whether it had such a
 * row.
 */
function forgetUnseen(store: Store, name: string): boolean {
  const row = instanceOf(store, name);
  const forgotten = isUnseen(row);
  if (forgotten) retire(store, row, "declared-gone");
  const joined = store.all<AgentRecord>(
    "SELECT * FROM principals WHERE name = ? AND process IS NOT NULL",
    name,
  );
  for (const { id, process } of joined) {
    if (process && locate([process])[0] === "unknown") forgetWriter(store, id);
  }
  return forgotten;
}

/**
 * Waits for a spawn to finish, as there may be no process to end before that. Returns whether it
 * has.
 */
async function spawned(store: Store, processId: string): Promise<boolean> {
  const isOver = (): boolean => {
    const row = instanceByProcess(store, processId);
    return row?.state !== "spawning" || !isAlive(row.launcher);
  };
  return isOver() || (await store.until(isOver, { within: SPAWN_MS }) ?? false);
}

/**
 * Ends the agent, and any process that its earlier launches left behind. A launch that takes the
 * name after this call has begun is not touched.
 */
export async function stopAgent(store: Store, name: string, declaredGone: boolean): Promise<Stop> {
  const forgotten = declaredGone && forgetUnseen(store, name);
  const before = instanceOf(store, name);
  if (before?.mode !== "joined" && isUnseen(before)) throw unseen(name);
  const [first, earlier] = store.transaction(() => {
    const row = instanceOf(store, name);
    const principal = row?.principal ?? newestRecords(store, name)[0]?.id;
    const earlier = launchesOf(store, principal);
    if (principal) updateRecord(store, principal, { shouldRun: 0 });
    if (row?.mode === "joined") retire(store, row, "untracked");
    // Its launcher finds the row gone before it spawns, and tidies up after itself.
    else if (row?.state === "reserved") rollBack(store, row);
    else if (row) advance(store, row, { stopping: 1 });
    return [row, earlier];
  });
  if (first?.mode === "joined") return { result: "untracked", ...NOTHING };
  const result = first || forgotten ? "stopped" : "not running";
  const settled = !first || await spawned(store, first.processId);
  const row = first && instanceByProcess(store, first.processId);
  const ending = await endOwned({
    owners: first ? [first.processId, ...earlier] : earlier,
    known: seenOf(row ? [row.process, row.server] : []),
    daemons: DAEMONS,
    others: () => otherAgents(store, first?.processId),
  });
  if (!ending) throw unseen(name);
  if (!settled || ending.owned.length > 0 || isAlive(row?.process)) {
    const tracked = row ? ", and it stays tracked" : "";
    throw refuse(
      "stop-failed",
      `${name}'s processes could not all be ended${tracked}. Run this outside any sandbox, as the user who launched it.`,
    );
  }
  if (row) retire(store, row, "stopped");
  return { result, signalled: ending.signalled, shared: ending.shared };
}
