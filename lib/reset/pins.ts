/** Pins name the exact programs in a pane's foreground. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Pin, Reset } from "../foreman/model.ts";
import { sha256 } from "../system/digest.ts";
import { sameJson } from "../system/json.ts";
import {
  commandLine,
  living,
  locate,
  probe,
  type ProcessId,
  sameProcess,
} from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { PaneView } from "../terminal/terminal.ts";
import type { Liveness } from "./standing.ts";

function pinsOf(processes: readonly ProcessId[]): Promise<Pin[]> {
  const live = processes.toSorted((a, b) => a.pid - b.pid);
  return Promise.all(
    live.map(async ({ pid, startedAt }) => ({
      identity: await sha256(JSON.stringify([startedAt, commandLine(pid)])),
      pid,
    })),
  );
}

/** Refuses unless the pane still shows the harness that scheduled the reset. Returns its pins. */
export async function assertPinned(
  { agent, origin, foreground }: Reset,
  view: PaneView,
): Promise<Pin[]> {
  const pins = await pinsOf(view.pinned);
  const same = view.agent?.name === origin.runtime && sameProcess(view.agent.process, agent) &&
    sameJson(pins, foreground ?? pins);
  if (same && pins.length > 0) return pins;
  throw refuse(
    "foreground_replaced",
    "The pane's foreground is no longer the process that scheduled the reset. Run `foreman reset-status`.",
  );
}

/** The deliverer and, before its claim, the scheduler. */
function workersOf({ status, process, scheduler }: Reset): ProcessId[] {
  if (status !== "scheduled" && status !== "delivering") return [];
  return [process, status === "scheduled" ? scheduler : null].filter((id) => id !== null);
}

/** Whether a worker is not proved gone. */
export function hasWorker(reset: Reset): boolean {
  return living(workersOf(reset)).length > 0;
}

/** A process that has called `exec` is as gone as one that has exited. */
async function agentLives({ agent, foreground }: Reset): Promise<Liveness["agent"]> {
  const [seen] = locate([agent]);
  if (seen === "gone") return false;
  // The pins hold the pids of the agent's own namespace.
  if (seen === "unknown" || seen.pid !== agent.pid) return "unknown";
  const pinned = foreground ?? [];
  try {
    const now = probe(pinned.map(({ pid }) => pid)).filter(({ ended }) => !ended);
    return sameJson(await pinsOf(now), pinned);
  } catch {
    return "unknown";
  }
}

export async function livenessOf(reset: Reset): Promise<Liveness> {
  const workers = locate(workersOf(reset)).filter((seen) => seen !== "gone");
  return {
    worker: workers.length > 0 && (workers.some((seen) => seen !== "unknown") || "unknown"),
    agent: await agentLives(reset),
  };
}

/** A reset that is being delivered belongs to the foreman that scheduled it. */
export function assertNoDelivery(ledger: Ledger): void {
  if (!ledger.all("reset").some(hasWorker)) return;
  throw refuse(
    "reset_unsettled",
    `That foreman's reset is being delivered. See \`foreman reset-status --foreman ${ledger.id}\`.`,
  );
}
