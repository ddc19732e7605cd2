/** Retires the rows whose processes are proved gone. */
import { remove } from "../system/files.ts";
import type { Store } from "../system/store.ts";
import { catchUp } from "./changes.ts";
import { runFolder } from "./folders.ts";
import { closeAsk, recordStop, rollBack, updateRecord } from "./lifecycle.ts";
import { isUnseen, observe, unseen } from "./liveness.ts";
import { allInstances, instanceByProcess, instanceOf } from "./lookup.ts";
import type { Instance } from "./model.ts";

/** How long a row that is on its way out is waited for. */
const SETTLE_MS = 5000;

/** Removes a row and its launch's folder, and records the stop if a process may have run. */
export function retire(store: Store, row: Instance, reason: string): void {
  store.transaction(() => {
    // The row may have changed since its processes were looked at.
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

/**
 * Forgets the process that joined as this agent, so that no later command has to prove that it
 * ended.
 */
export function forgetWriter(store: Store, principal: string): void {
  updateRecord(store, principal, { process: null });
}

/** Retires every row whose processes are gone. Returns the others that are on their way out. */
export function sweep(store: Store): Instance[] {
  const leaving: Instance[] = [];
  for (const { row, liveness } of observe(allInstances(store))) {
    if (liveness === "gone") {
      retire(store, row, row.mode === "joined" ? "exited" : "lost");
      if (row.mode === "joined") forgetWriter(store, row.principal);
    } else if (liveness === "orphaned") {
      if (row.mode === "tui") catchUp(store, row);
      closeAsk(store, row.processId);
      // Without its launcher nobody can answer an `ask`, and its harness ends at the closed stdin.
      if (row.mode === "ask") leaving.push(row);
    } else if (liveness === "ending") {
      leaving.push(row);
    }
  }
  return leaving;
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
