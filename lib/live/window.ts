/** `--terminal tmux`: hands a reservation to an hcom that runs in a new tmux window. */
import { readEvents } from "../agent/events.ts";
import { runFolder } from "../agent/folders.ts";
import { rollBack, stoppedDuringLaunch } from "../agent/lifecycle.ts";
import { instanceByProcess } from "../agent/lookup.ts";
import { INHERITED_SESSION } from "../harness/caller.ts";
import { redact, withoutHidden } from "../harness/redact.ts";
import { harmlessOf } from "../harness/registry.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { remove } from "../system/files.ts";
import { withoutMarks } from "../system/owned.ts";
import { refuse } from "../system/refusal.ts";
import { selfCommand } from "../system/self.ts";
import type { Store } from "../system/store.ts";
import { until } from "../system/wait.ts";
import { newPane, type Placement } from "../terminal/new_pane.ts";
import type { PaneAddress } from "../terminal/terminal.ts";
import { paneRuns, paneText } from "../terminal/tmux_queries.ts";
import { type Handover, Offer } from "./handover.ts";
import { type Readiness, readiness } from "./readiness.ts";

const TAKING_MS = 45_000;
const LAST_LINES = 8;

export interface WindowOptions {
  at?: Placement;
  /** How long a harness may take to report. */
  patienceMs: number;
}

/**
 * The environment without any agent's identity. A tmux server that is started here outlives this
 * command, and gives its environment to every later pane.
 */
function serverEnvironment(env: Env): Env {
  const own = Object.keys(env).filter((key) => key.startsWith("HCOM_")).map((key) => [key, ""]);
  return withoutMarks(withChanges(env, { ...Object.fromEntries(own), ...INHERITED_SESSION }));
}

/** What a harness printed as it failed. It may quote an option or the prompt, so those are taken out. */
async function lastWords(
  pane: PaneAddress,
  { harness, invocation }: Handover["launch"],
): Promise<string> {
  const text = await until(async () => (await paneText(pane, 200)).trim() || undefined, {
    within: 500,
    every: 25,
  });
  const lines = (text ?? "").split("\n").map((line) => line.trimEnd()).filter(Boolean);
  return withoutHidden(
    lines.slice(-LAST_LINES).map((line) => `  ${line}`).join("\n"),
    redact(harmlessOf(harness), invocation.args).hidden,
  );
}

/** Returns once the agent is ready, or will not be without help. */
export async function openWindow(
  store: Store,
  handover: Handover,
  env: Env,
  { at, patienceMs }: WindowOptions,
): Promise<Readiness> {
  const { instance } = handover;
  const { name, principal, processId, token } = instance;
  const folder = runFolder(store, processId);
  const isTaken = (): boolean => instanceByProcess(store, processId)?.token !== token;
  try {
    // While the offer is open, a window whose agent has failed stays open, so that it can be read.
    using offer = new Offer(folder);
    const command = [
      "env",
      `BATON_HOME=${store.folder}`,
      ...selfCommand("hcom"),
      "attend",
      processId,
    ];
    const pane = await newPane(name, command, serverEnvironment(env), at);
    // A handover that is not sent whole is never taken, and the launch then fails below.
    offer.send(handover).catch(() => {});
    await store.until(async () => isTaken() || !await paneRuns(pane), { within: TAKING_MS });
    const state = isTaken() ? await readiness(store, instance, () => pane, patienceMs) : "ended";
    if (state !== "ended") return state;
    const stop = readEvents(store, { principal }, 20)
      .find(({ data }) => data.process_id === processId && data.action === "stopped")?.data;
    if (stop?.reason === "stopped") throw stoppedDuringLaunch(name);
    const words = await lastWords(pane, handover.launch);
    const ending = words ? `, with these last words:\n${words}\n` : ". ";
    throw refuse(
      "launch-failed",
      `${name} ended as it started${ending}Mend that, or watch it start without --terminal.`,
    );
  } finally {
    // The window swaps the token when it takes over, so this undoes only what was never taken.
    rollBack(store, instance);
    if (!instanceByProcess(store, processId)) remove(folder);
  }
}
