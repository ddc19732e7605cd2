/** `hcom stop`. */
import { endOwned } from "../system/owned.ts";
import { isAlive } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { advance, rollBack } from "./lifecycle.ts";
import { retire } from "./liveness.ts";
import { instanceByProcess, instanceOf } from "./lookup.ts";
import { refuse } from "./model.ts";

export type StopResult = "stopped" | "untracked" | "not running";

/** Only the process that had the name when this began is touched, never a later one. */
export async function stopAgent(store: Store, name: string): Promise<StopResult> {
  const first = store.transaction(() => {
    const row = instanceOf(store, name);
    if (row?.mode === "joined") retire(store, row, "untracked");
    // Its launcher finds the row gone before it spawns, and tidies up after itself.
    else if (row?.state === "reserved") rollBack(store, row);
    else if (row) advance(store, row, { stopping: 1 });
    return row;
  });
  if (!first) return "not running";
  if (first.mode === "joined") return "untracked";
  const { processId } = first;
  // In mid-spawn there may be no process to end yet.
  const spawned = (): boolean => {
    const row = instanceByProcess(store, processId);
    return row?.state !== "spawning" || !isAlive(row.launcher);
  };
  const settled = spawned() || await store.until(spawned, { within: 40_000 });
  const row = instanceByProcess(store, processId);
  if (!row) return "stopped";
  const left = await endOwned(processId, [row.process, row.server].filter((id) => id !== null));
  if (!settled || left.length > 0 || isAlive(row.process)) {
    throw refuse(
      "stop-failed",
      `${name} could not be ended, and stays tracked. Run this outside any sandbox, as the user who launched it.`,
    );
  }
  retire(store, row, "stopped");
  return "stopped";
}
