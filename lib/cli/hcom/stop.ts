/** `hcom stop`: ends agents, and reports the processes that they left behind. */
import { needName } from "../../agent/lookup.ts";
import { everyName, stopAgent } from "../../agent/stop.ts";
import { sweep } from "../../agent/sweep.ts";
import type { Args } from "../../system/args.ts";
import { print, tell } from "../../system/output.ts";
import { listed } from "../../system/owned.ts";
import { living } from "../../system/process.ts";
import { onSignals } from "../../system/signals.ts";
import { Store } from "../../system/store.ts";
import { throwFailures } from "./failures.ts";

export async function stop(args: Args): Promise<void> {
  const typed = args.expect(1, Infinity);
  using store = new Store(Deno.env.toObject());
  sweep(store);
  const names = typed.flatMap((word) => word === "all" ? everyName(store) : needName(store, word));
  // When an agent stops itself, this command loses its terminal and must still finish.
  using _hangUp = onSignals(["SIGHUP"], () => {});
  const stops = [...new Set(names)].map(async (name) => ({
    name,
    ...await stopAgent(store, name, args.has("gone")),
  }));
  const outcomes = await Promise.allSettled(stops);
  for (const outcome of outcomes) {
    if (outcome.status === "rejected") continue;
    const { name, result, signalled, shared } = outcome.value;
    print(`${name}: ${result}`);
    if (result === "not running" && signalled.length > 0) {
      tell(`hcom: ended what ${name} had left behind: ${listed(signalled)}.`);
    }
    // Look again, as a shared process may be another agent that this command has since stopped.
    const left = living(shared);
    if (left.length > 0) {
      tell(`hcom: these came from ${name} but serve others, and were left: ${listed(left)}.`);
    }
  }
  throwFailures(outcomes);
}
