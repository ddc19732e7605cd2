/** Tells whether the processes that carry out a reset, its workers, are still running. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { living, locate } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import { agentLives } from "./pins.ts";
import { isWorking, type Liveness } from "./standing.ts";

/**
 * The processes that are carrying out a reset: its deliverer, and its scheduler until the
 * deliverer has claimed it.
 */
function workersOf(reset: Reset): ProcessId[] {
  if (!isWorking(reset)) return [];
  const { status, process, scheduler } = reset;
  return [process, status === "scheduled" ? scheduler : null].filter((id) => id !== null);
}

/** Whether any worker of the reset may still be running. */
export function hasWorker(reset: Reset): boolean {
  return living(workersOf(reset)).length > 0;
}

function workerLives(reset: Reset): Liveness["worker"] {
  const workers = locate(workersOf(reset)).filter((seen) => seen !== "gone");
  if (workers.length === 0) return false;
  return workers.every((seen) => seen === "unknown") ? "unknown" : true;
}

export async function livenessOf(reset: Reset): Promise<Liveness> {
  return { worker: workerLives(reset), agent: await agentLives(reset) };
}

/**
 * Refuses while a reset is being delivered, since its records must stay with the foreman that
 * scheduled it.
 */
export function assertNoDelivery(ledger: Ledger): void {
  if (!ledger.all("reset").some(hasWorker)) return;
  throw refuse(
    "reset_unsettled",
    `That foreman's reset is being delivered. See \`foreman reset-status --foreman ${ledger.id}\`.`,
  );
}
