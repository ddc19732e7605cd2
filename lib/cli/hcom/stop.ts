import { sweep } from "../../identity/liveness.ts";
import { allInstances, needName } from "../../identity/lookup.ts";
import { stopAgent } from "../../identity/stop.ts";
import type { Args } from "../../system/args.ts";
import { print } from "../../system/output.ts";
import { onSignals } from "../../system/signals.ts";
import { Store } from "../../system/store.ts";

export async function stop(args: Args): Promise<void> {
  const typed = args.expect(1, Infinity);
  using store = new Store(Deno.env.toObject());
  sweep(store);
  const names = typed.flatMap((word) =>
    word === "all" ? allInstances(store).map(({ name }) => name) : needName(store, word)
  );
  // An agent that stops itself takes this command's terminal with it.
  using _hangUp = onSignals(["SIGHUP"], () => {});
  const stops = [...new Set(names)].map(async (name) => `${name}: ${await stopAgent(store, name)}`);
  await Promise.allSettled(stops);
  for (const result of stops) print(await result);
}
