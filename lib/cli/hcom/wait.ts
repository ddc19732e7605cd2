/** `hcom wait`: waits until agents are idle, and gives their state as its exit code. */
import { type Waited, waitFor } from "../../mail/wait.ts";
import { type Args, milliseconds } from "../../system/args.ts";
import { print, printJson } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { visibleLine } from "../../system/text.ts";

const EXIT_CODES = { idle: 0, waiting: 3, stopped: 4, busy: 5 };

const SAID = { idle: "idle", waiting: "waiting for you", stopped: "stopped", busy: "still busy" };

function line({ name, state, detail }: Waited): string {
  return visibleLine(`${name}: ${SAID[state]}${detail ? ` (${detail})` : ""}`);
}

export async function wait(args: Args): Promise<number> {
  const names = args.expect(1, Infinity);
  const [any, timeout] = [args.has("any"), args.get("timeout")];
  const within = timeout === undefined ? Infinity : milliseconds("--timeout", timeout);
  using store = new Store(Deno.env.toObject());
  const { agents, timedOut } = await waitFor(store, names, { any, within });
  if (args.has("json")) printJson({ agents, timed_out: timedOut });
  else agents.filter(({ state }) => timedOut || state !== "busy").map(line).forEach(print);
  // With --any, one idle agent is a success. Otherwise an agent that is not idle sets the code.
  const someAre = (state: Waited["state"]): boolean => agents.some((one) => one.state === state);
  if (any && someAre("idle")) return EXIT_CODES.idle;
  return EXIT_CODES[(["waiting", "stopped", "busy"] as const).find(someAre) ?? "idle"];
}
