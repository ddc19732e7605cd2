/** `hcn inspect --context`: counts the tokens that a run would start with. */
import type { Harness } from "../../harness/harness.ts";
import { harnessNamed } from "../../harness/registry.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { printJson } from "../../system/output.ts";
import { onSignals, STOP_SIGNALS } from "../../system/signals.ts";
import { previewTurn } from "../../turn/plan.ts";
import { countContext } from "./context_count.ts";
import { readRequest } from "./request.ts";
import { runtimeOf } from "./runtime.ts";

const MODE = "headless-turn";
const USUAL_SECONDS = 30;

function checkFlags(args: Args): void {
  const rival = ["argv", "runtime", "saved-settings"].find((flag) => args.has(flag));
  if (rival) throw new UsageError(`--${rival} does not go with --context.`);
  // A native argument could start a turn, or save the session.
  if (args.rest) throw new UsageError("--context takes no native arguments.");
  if ((args.get("mode") ?? MODE) !== MODE) throw new UsageError(`--context is for --mode ${MODE}.`);
}

export async function context(args: Args): Promise<void> {
  checkFlags(args);
  const request = await readRequest(args);
  // Counting sends the history to the endpoint, so it is held to the rules of a run.
  const plan = await previewTurn(request, false);
  const harness = harnessNamed(request.harness) as Harness;
  const cancel = new AbortController();
  using _signals = onSignals(STOP_SIGNALS, () => cancel.abort());
  const runtime = await runtimeOf(plan.invocation);
  const seconds = request.timeoutSeconds ?? USUAL_SECONDS;
  const accounting = await countContext(harness, plan, runtime.executable, seconds, cancel.signal);
  printJson({ v: 1, harness: harness.name, mode: MODE, ...runtime, accounting });
}
