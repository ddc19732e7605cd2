/** Tells which rows still have a process behind them, and retires those that provably do not. */
import { DAEMONS } from "../harness/registry.ts";
import { remove } from "../system/files.ts";
import { remainsOf } from "../system/owned.ts";
import { attempt, locate, type ProcessId, type ProcessInfo } from "../system/process.ts";
import { type Refusal, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { catchUp } from "./changes.ts";
import { runFolder } from "./folders.ts";
import { closeAsk, recordStop, rollBack, updateRecord } from "./lifecycle.ts";
import { allInstances, instanceByProcess, instanceOf } from "./lookup.ts";
import type { Instance } from "./model.ts";

/**
 * `orphaned`: the agent lives but its launcher has died. `ending`: the agent has exited, and its
 * launcher or server has not yet. `unknown`: the look failed, or cannot see that far.
 */
export type Liveness = "live" | "orphaned" | "ending" | "gone" | "unknown";

/** A row, with what a look at its processes showed. */
export interface Observed {
  row: Instance;
  liveness: Liveness;
  /** The agent's pid as it counts here, if it was seen. */
  pid: number | null;
}

/** How long a row that is on its way out is waited for. */
const SETTLE_MS = 5000;

function processesOf({ launcher, process, server }: Instance): ProcessId[] {
  return [launcher, process, server].filter((id) => id !== null);
}

/** Those of `ids` that are seen to run, under the pids that they have here. */
export function seenOf(ids: readonly (ProcessId | null)[]): ProcessInfo[] {
  return locate(ids.filter((id) => id !== null)).filter((seen) => typeof seen === "object");
}

/** The processes of every agent but this one, launchers included. */
export function otherAgents(store: Store, processId?: string): ProcessId[] {
  return seenOf(
    allInstances(store).filter((row) => row.processId !== processId).flatMap(processesOf),
  );
}

/** One probe serves all of `rows`. */
export function observe(rows: readonly Instance[]): Observed[] {
  const ids = rows.flatMap(processesOf);
  const sightings = new Map(locate(ids).map((seen, at) => [ids[at], seen]));
  const seen = (id: ProcessId | null): ProcessInfo | undefined => {
    const sighting = id && sightings.get(id);
    return typeof sighting === "object" ? sighting ?? undefined : undefined;
  };
  const livenessOf = (row: Instance): Liveness => {
    const { state, launcher, process, server, processId } = row;
    if (seen(process)) return launcher && sightings.get(launcher) === "gone" ? "orphaned" : "live";
    if (processesOf(row).some((id) => sightings.get(id) === "unknown")) return "unknown";
    if (process) return seen(launcher) || seen(server) ? "ending" : "gone";
    if (seen(launcher)) return "live";
    if (state === "reserved") return "gone";
    // The launcher died before it could record a pid, so only the inherited mark can tell.
    const remains = attempt(() => remainsOf({ owners: [processId], daemons: DAEMONS }));
    return !remains ? "unknown" : remains.owned.length > 0 ? "orphaned" : "gone";
  };
  return rows.map((row) => ({
    row,
    liveness: livenessOf(row),
    pid: seen(row.process)?.pid ?? null,
  }));
}

export function isUnseen(row: Instance | undefined): row is Instance {
  return row !== undefined && observe([row])[0].liveness === "unknown";
}

export function unseen(name: string): Refusal {
  return refuse(
    "process-unseen",
    `${name}'s processes cannot be seen from here, and may still run. Run this where it was ` +
      `launched, outside any sandbox. If they ended with their container, run \`hcom stop ${name} --gone\`.`,
  );
}

export function retire(store: Store, row: Instance, reason: string): void {
  store.transaction(() => {
    // The row may have moved on since it was judged.
    const now = instanceByProcess(store, row.processId);
    if (now?.state !== row.state || now.token !== row.token) return;
    if (row.state === "reserved") rollBack(store, row);
    else {
      catchUp(store, row);
      recordStop(store, row.processId, reason);
    }
    remove(runFolder(store, row.processId));
  });
}

/** Drops the process that joined under a principal, so that no later look has to prove its end. */
export function forgetWriter(store: Store, principal: string): void {
  updateRecord(store, principal, { process: null });
}

/** Retires every row whose processes are gone. Returns the others that are on their way out. */
export function sweep(store: Store): Instance[] {
  return observe(allInstances(store)).filter(({ row, liveness }) => {
    if (liveness === "gone") retire(store, row, row.mode === "joined" ? "exited" : "lost");
    if (liveness === "gone" && row.mode === "joined") forgetWriter(store, row.principal);
    if (liveness === "orphaned" && row.mode === "tui") catchUp(store, row);
    // Without its host, nobody can answer an `ask`, and its harness ends at the closed stdin.
    const abandoned = liveness === "orphaned" && row.mode === "ask";
    if (liveness === "orphaned") closeAsk(store, row.processId);
    return liveness === "ending" || abandoned;
  }).map(({ row }) => row);
}

/**
 * Sweeps, and gives a row under `name` that is on its way out the time to go. Refuses if that row
 * cannot be seen.
 */
export async function settle(store: Store, name?: string): Promise<void> {
  const settled = (): boolean => !sweep(store).some((row) => row.name === name);
  if (!settled()) await store.until(settled, { within: SETTLE_MS, every: 50 });
  if (name !== undefined && isUnseen(instanceOf(store, name))) throw unseen(name);
}
