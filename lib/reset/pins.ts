/**
 * Records which programs are in a pane's foreground (its pins), so that a reset never types into
 * others.
 */
import type { Pin, Reset } from "../foreman/model.ts";
import { sha256 } from "../system/digest.ts";
import { sameJson } from "../system/json.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { locate, platform, probeLive, sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { PaneView } from "../terminal/terminal.ts";
import type { Liveness } from "./standing.ts";

function pinsOf(processes: readonly ProcessId[]): Promise<Pin[]> {
  const live = processes.toSorted((a, b) => a.pid - b.pid);
  return Promise.all(
    live.map(async ({ pid, startedAt }) => ({
      identity: await sha256(JSON.stringify([startedAt, platform.words(pid)])),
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

/** Whether the pinned harness is still there. One that has called `exec` counts as gone. */
export async function agentLives({ agent, foreground }: Reset): Promise<Liveness["agent"]> {
  const [seen] = locate([agent]);
  if (seen === "gone") return false;
  // The pins hold the pids of the agent's own namespace.
  if (seen === "unknown" || seen.pid !== agent.pid) return "unknown";
  const pinned = foreground ?? [];
  try {
    const now = probeLive(pinned.map(({ pid }) => pid));
    return sameJson(await pinsOf(now), pinned);
  } catch {
    return "unknown";
  }
}
