/** What the rest of hcom needs to know of an agent's resets, which `reset/` carries out. */
import type { ProcessId } from "../system/platform/platform.ts";
import { isAlive, sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import type { Instance } from "./model.ts";

interface OpenReset {
  status: string;
  stage: string;
  via?: string;
  accepted: object | null;
  host_goal: { phase: string } | null;
  agent: ProcessId;
  scheduler: ProcessId;
  process: ProcessId | null;
}

/**
 * A `stuck` reset needs `hcom reset` to finish or abandon it. An `orphaned` one lost its agent's
 * process on the way, and the next launcher finishes it.
 */
type ResetState = "running" | "stuck" | "orphaned";

function openResets(store: Store, principal: string): OpenReset[] {
  return store.all<{ record: OpenReset }>(
    `SELECT record FROM records WHERE kind = 'reset' AND record ->> '$.origin.principal' = ?
     AND record ->> 'status' IN ('scheduled', 'delivering', 'interrupted')`,
    principal,
  ).map(({ record }) => record);
}

export function hasUnsettledReset(store: Store, principal: string): boolean {
  return openResets(store, principal).length > 0;
}

/**
 * The state of the agent's unfinished reset, if it has one. During such a reset, the context is
 * about to be cleared, or has been cleared and still lacks its continuation.
 */
export function resetState(
  store: Store,
  principal: string,
  row?: Instance,
): ResetState | undefined {
  return openResets(store, principal).map((reset): ResetState | undefined => {
    const { status, stage, via, accepted, host_goal: goal, agent } = reset;
    if (status !== "interrupted" && isAlive(reset.process ?? reset.scheduler)) return "running";
    if (stage === "waiting" && (goal?.phase ?? "prepared") === "prepared") return undefined;
    if (sameProcess(agent, row?.process)) return via || !accepted ? "stuck" : undefined;
    if (!via) return undefined;
    return row ? "orphaned" : "stuck";
  }).findLast(Boolean);
}

/** How many tokens `--reset-at` stands for. Undefined while the window that it is a share of is not known. */
export function markOf(resetAt: string, window: number | null | undefined): number | undefined {
  if (!resetAt.endsWith("%")) return Number(resetAt);
  return window ? window * parseFloat(resetAt) / 100 : undefined;
}
