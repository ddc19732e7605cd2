/** Tells which rows still have a process behind them, and retires those that provably do not. */
import { remove } from "../system/files.ts";
import { ownedProcesses } from "../system/owned.ts";
import { living, type ProcessId, sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { closeAsk, recordStop, rollBack } from "./lifecycle.ts";
import { allInstances, instanceByProcess } from "./lookup.ts";
import type { Instance } from "./model.ts";

/**
 * `orphaned`: the agent lives but its launcher has died. `ending`: the agent has exited, and its
 * launcher or server has not yet.
 */
export type Liveness = "live" | "orphaned" | "ending" | "gone";

/** How long a row that is on its way out is waited for. */
const SETTLE_MS = 5000;

/** A launch's private folder, for its hook files and its socket. */
export function runFolder(store: Store, processId: string): string {
  return `${store.folder}/run/${processId.slice(0, 8)}`;
}

/** One probe serves all of `rows`. */
export function livenessOf(rows: readonly Instance[]): (row: Instance) => Liveness {
  const alive = living(
    rows.flatMap(({ launcher, process, server }) =>
      [launcher, process, server].filter((id) => id !== null)
    ),
  );
  const lives = (id: ProcessId | null): boolean => alive.some((other) => sameProcess(other, id));
  return ({ state, launcher, process, server, processId }) => {
    if (lives(process)) return launcher === null || lives(launcher) ? "live" : "orphaned";
    if (state === "running") return lives(launcher) || lives(server) ? "ending" : "gone";
    if (lives(launcher)) return "live";
    // The launcher died before it could record a pid, so only the inherited mark can tell.
    return state === "spawning" && ownedProcesses(processId).length > 0 ? "orphaned" : "gone";
  };
}

export function retire(store: Store, row: Instance, reason: string): void {
  store.transaction(() => {
    // The row may have moved on since it was judged.
    const now = instanceByProcess(store, row.processId);
    if (now?.state !== row.state || now.token !== row.token) return;
    if (row.state === "reserved") rollBack(store, row);
    else recordStop(store, row.processId, reason);
    remove(runFolder(store, row.processId));
  });
}

/** Retires every row whose processes are gone. Returns the others that are on their way out. */
export function sweep(store: Store): Instance[] {
  const rows = allInstances(store);
  const liveness = livenessOf(rows);
  return rows.filter((row) => {
    const state = liveness(row);
    if (state === "gone") retire(store, row, row.mode === "joined" ? "exited" : "lost");
    // Without its host, nobody can answer an `ask`, and its harness ends at the closed stdin.
    const abandoned = state === "orphaned" && row.mode === "ask";
    if (abandoned) closeAsk(store, row.processId);
    return state === "ending" || abandoned;
  });
}

/** Sweeps, and gives a row under `name` that is on its way out the time to go. */
export async function settle(store: Store, name?: string): Promise<void> {
  const settled = (): boolean => !sweep(store).some((row) => row.name === name);
  if (!settled()) await store.until(settled, { within: SETTLE_MS, every: 50 });
}
