/** Pins name the exact programs in a pane's foreground. */
import { sha256 } from "../system/digest.ts";
import { sameJson } from "../system/json.ts";
import { commandLine, isAlive, probe, type ProcessId } from "../system/process.ts";
import type { PaneView } from "../terminal/terminal.ts";
import type { Pin, Reset } from "./model.ts";
import { refuse } from "./reasons.ts";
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
  const same = view.agent?.name === origin.runtime && sameJson(view.agent.process, agent) &&
    sameJson(pins, foreground ?? pins);
  if (same && pins.length > 0) return pins;
  throw refuse(
    "foreground_replaced",
    "The pane's foreground is no longer the process that scheduled the reset. Run `foreman reset-status`.",
  );
}

export function hasWorker({ status, process, scheduler }: Reset): boolean {
  return (status === "scheduled" && isAlive(scheduler)) ||
    ((status === "scheduled" || status === "delivering") && isAlive(process));
}

/** A process that has called `exec` is as gone as one that has exited. */
export async function livenessOf(reset: Reset): Promise<Liveness> {
  const pinned = reset.foreground ?? [];
  return {
    worker: hasWorker(reset),
    agent: isAlive(reset.agent) &&
      sameJson(
        await pinsOf(probe(pinned.map(({ pid }) => pid)).filter(({ ended }) => !ended)),
        pinned,
      ),
  };
}
