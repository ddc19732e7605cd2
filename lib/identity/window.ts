/** `--terminal tmux`: hands a reservation to an hcom that runs in a new tmux window. */
import { Foreground } from "../launch/foreground.ts";
import type { Launch } from "../launch/prepare.ts";
import { INHERITED_SESSION } from "../harness/caller.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { remove } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import type { JsonObject } from "../system/json.ts";
import { withoutMarks } from "../system/owned.ts";
import { identify, isAlive, ownIdentity } from "../system/process.ts";
import { selfCommand } from "../system/self.ts";
import type { Store } from "../system/store.ts";
import { tmux, tmuxSocket } from "../terminal/tmux_client.ts";
import { readEvents } from "./events.ts";
import { advance, rollBack } from "./lifecycle.ts";
import { runFolder } from "./liveness.ts";
import { type Instance, refuse } from "./model.ts";
import { type Departure, supervise, writePrivate } from "./supervise.ts";

/** It passes through a private file, because arguments show in `ps` and it holds the environment. */
interface Handover {
  instance: Instance;
  launch: Launch;
  facts: JsonObject;
}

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

/** Returns, once the agent runs, the command that shows its window. */
export async function openWindow(store: Store, handover: Handover, env: Env): Promise<string> {
  const { instance } = handover;
  const { name, principal, processId } = instance;
  const folder = runFolder(store, processId);
  const socket = tmuxSocket(env);
  const event = (...actions: string[]): JsonObject | undefined =>
    readEvents(store, { principal }, 20).map(({ data }) => data)
      .find((data) => data.process_id === processId && actions.includes(data.action as string));
  try {
    writePrivate(`${folder}/handover.json`, JSON.stringify(handover));
    // A server that this starts outlives us, and gives its environment to every later pane.
    const inherited = Object.fromEntries(
      Object.keys(env).filter((key) => key.startsWith("HCOM_")).map((key) => [key, ""]),
    );
    const printed = await tmux([[
      socket ? "new-window" : "new-session",
      ...["-d", "-n", name, "-P", "-F", "#{pane_pid} #{pane_id}"],
      ...["env", `BATON_HOME=${store.folder}`, ...selfCommand("hcom"), "attend", processId],
    ]], { socket, env: withoutMarks(withChanges(env, { ...inherited, ...INHERITED_SESSION })) });
    const [pid, pane] = printed.trim().split(" ");
    const attendant = identify(Number(pid));
    await store.until(() => event("started") || !isAlive(attendant), { within: START_MS });
    // A harness that rejects a flag exits at once, and its window takes the message with it.
    await store.until(() => event("bound") || !isAlive(attendant), {
      within: FIRST_MOMENT_MS,
      every: 100,
    });
    if (event("started") && !event("stopped", "withdrawn")?.exit_code) {
      return `tmux ${socket ? "switch-client" : "attach"} -t ${pane}`;
    }
    throw refuse(
      "launch-failed",
      `${name} failed as it started in its window. Run it without --terminal to see why.`,
    );
  } finally {
    // The window swaps the token when it takes over, so this undoes only what was never taken.
    rollBack(store, instance);
    remove(`${folder}/handover.json`);
  }
}

/** The window's side. */
export async function attend(store: Store, processId: string, env: Env): Promise<Departure> {
  using foreground = new Foreground();
  const path = `${runFolder(store, processId)}/handover.json`;
  const { instance, launch, facts }: Handover = JSON.parse(Deno.readTextFileSync(path));
  remove(path);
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
