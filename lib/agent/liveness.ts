/** Tells which rows still have a process behind them. Nothing here writes. */
import { DAEMONS } from "../harness/registry.ts";
import { remainsOf } from "../system/owned.ts";
import type { ProcessId, ProcessInfo } from "../system/platform/platform.ts";
import { attempt, locate } from "../system/process.ts";
import { type Refusal, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { allInstances } from "./lookup.ts";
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

/** The liveness of each row, from one probe of the process table. */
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
    // The launcher died before it could record a pid, so search for processes that inherited this
    // launch's id in their environment.
    const remains = attempt(() => remainsOf({ owners: [processId], daemons: DAEMONS }));
    if (!remains) return "unknown";
    return remains.owned.length > 0 ? "orphaned" : "gone";
  };
  return rows.map((row) => ({
    row,
    liveness: livenessOf(row),
    pid: seen(row.process)?.pid ?? null,
  }));
}

/** Whether the row's processes can be proved neither to run nor to have ended. */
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
