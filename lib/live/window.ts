/** `--terminal tmux`: hands a reservation to an hcom that runs in a new tmux window. */
import { readEvents } from "../agent/events.ts";
import { runFolder } from "../agent/folders.ts";
import { advance, rollBack } from "../agent/lifecycle.ts";
import { instanceByProcess } from "../agent/lookup.ts";
import type { Instance } from "../agent/model.ts";
import { INHERITED_SESSION } from "../harness/caller.ts";
import { Foreground } from "../launch/foreground.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { remove } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import type { JsonObject } from "../system/json.ts";
import { withoutMarks } from "../system/owned.ts";
import { isAlive, ownIdentity } from "../system/process.ts";
import { messageOf, refuse } from "../system/refusal.ts";
import { selfCommand } from "../system/self.ts";
import type { Store } from "../system/store.ts";
import { tmux, tmuxSocket } from "../terminal/tmux_client.ts";
import { type Handover, Offer, takeHandover } from "./handover.ts";
import { type Departure, supervise } from "./supervise.ts";

/** What describes the terminal comes from the new window. */
const TERMINAL = [
  "TERM",
  "TERM_PROGRAM",
  "TERM_PROGRAM_VERSION",
  "TMUX",
  "TMUX_PANE",
  "HERDR_ENV",
  "HERDR_PANE_ID",
];
const START_MS = 45_000;
const FIRST_MOMENT_MS = 1500;

/** Opens a window whose hcom waits for the handover, and returns its pane. */
async function openPane(store: Store, { name, processId }: Instance, env: Env): Promise<string> {
  const socket = tmuxSocket(env);
  // A server that this starts outlives us, and gives its environment to every later pane.
  const inherited = Object.fromEntries(
    Object.keys(env).filter((key) => key.startsWith("HCOM_")).map((key) => [key, ""]),
  );
  const open = (): Promise<string> =>
    tmux([[
      socket ? "new-window" : "new-session",
      ...["-d", "-n", name, "-P", "-F", "#{pane_id}"],
      ...["env", `BATON_HOME=${store.folder}`, ...selfCommand("hcom"), "attend", processId],
    ]], { socket, env: withoutMarks(withChanges(env, { ...inherited, ...INHERITED_SESSION })) });
  const printed = await open().catch((error) => {
    // A server whose last pane has just closed still accepts a client. Its windows went with it,
    // and nothing has been handed over yet, so no agent can have started.
    if (!socket && messageOf(error).includes("server exited unexpectedly")) return open();
    throw error;
  });
  return printed.trim();
}

/** tmux is asked, as its pids mean nothing in another PID namespace. */
function paneRuns(pane: string, env: Env): Promise<boolean> {
  return tmux([["display", "-p", "-t", pane, "#{pane_id} #{pane_dead}"]], {
    socket: tmuxSocket(env),
    env,
  }).then((printed) => printed.trim() === `${pane} 0`, () => false);
}

/** Returns once the agent runs. */
export async function openWindow(store: Store, handover: Handover, env: Env): Promise<void> {
  const { instance } = handover;
  const { name, principal, processId, token } = instance;
  const folder = runFolder(store, processId);
  const event = (...actions: string[]): JsonObject | undefined =>
    readEvents(store, { principal }, 20).map(({ data }) => data)
      .find((data) => data.process_id === processId && actions.includes(data.action as string));
  const row = (): Instance | undefined => instanceByProcess(store, processId);
  const isUntaken = (): boolean => row()?.token === token;
  const isAttended = (): boolean => isAlive(row()?.launcher);
  let pane: string;
  try {
    using offer = new Offer(folder);
    pane = await openPane(store, instance, env);
    // What is not sent whole is never taken, and the launch then fails below.
    offer.send(handover).catch(() => {});
    await store.until(async () => !isUntaken() || !await paneRuns(pane, env), { within: START_MS });
  } finally {
    // The window swaps the token when it takes over, so this undoes only what was never taken.
    rollBack(store, instance);
    if (!row()) remove(folder);
  }
  const settled = await store.until(() => event("started") || !isAttended(), { within: START_MS });
  const show = `tmux ${tmuxSocket(env) ? "switch-client" : "attach"} -t ${pane}`;
  if (!settled) {
    throw refuse(
      "launch-failed",
      `${name} has not started yet, and still may. Look at its window with \`${show}\`, or run \`hcom stop ${name}\`.`,
    );
  }
  // A harness that rejects a flag exits at once, and its window takes the message with it.
  await store.until(() => (row()?.activity?.state ?? "unknown") !== "unknown" || !isAttended(), {
    within: FIRST_MOMENT_MS,
    every: 100,
  });
  if (event("started") && !event("stopped", "withdrawn")?.exit_code) return;
  throw refuse(
    "launch-failed",
    `${name} failed as it started in its window. Run it without --terminal to see why.`,
  );
}

/** The window's side. */
export async function attend(store: Store, processId: string, env: Env): Promise<Departure> {
  const { instance, launch, facts } = await takeHandover(runFolder(store, processId));
  using foreground = new Foreground();
  const taken = { token: newId(), launcher: ownIdentity() };
  advance(store, instance, taken);
  const terminal = Object.fromEntries(TERMINAL.map((name) => [name, env[name] ?? ""]));
  const invocation = {
    ...launch.invocation,
    env: withoutMarks(withChanges(launch.invocation.env, terminal)),
  };
  return await supervise(
    store,
    { ...instance, ...taken },
    { ...launch, invocation },
    foreground,
    facts,
  );
}
