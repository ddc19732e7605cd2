import { type Waited, waitFor } from "../../mail/wait.ts";
import { type Args, milliseconds } from "../../system/args.ts";
import { print, printJson } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { visibleLine } from "../../system/text.ts";

const EXIT_CODES = { idle: 0, waiting: 3, stopped: 4, busy: 5 };

function line({ name, state, detail }: Waited): string {
  const said =
    { idle: "idle", waiting: "waiting for you", stopped: "stopped", busy: "still busy" }[state];
  return visibleLine(`${name}: ${said}${detail ? ` (${detail})` : ""}`);
}

export async function wait(args: Args): Promise<number> {
  const names = args.expect(1, Infinity);
  const [any, timeout] = [args.has("any"), args.get("timeout")];
  const within = timeout === undefined ? Infinity : milliseconds("--timeout", timeout);
  using store = new Store(Deno.env.toObject());
  const { agents, timedOut } = await waitFor(store, names, { any, within });
  if (args.has("json")) printJson({ agents, timed_out: timedOut });
  else agents.filter(({ state }) => timedOut || state !== "busy").map(line).forEach(print);
  // What has ended the wait decides: with --any an idle agent, and otherwise one that is not.
  const order = ["waiting", "stopped", "busy", "idle"] as const;
  const state = [...any ? ["idle" as const] : [], ...order].find((one) =>
    agents.some((agent) => agent.state === one)
  );
  return EXIT_CODES[state ?? "idle"];
}
