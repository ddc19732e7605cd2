import type { Shell } from "../../agent/target.ts";
import type { Args } from "../../system/args.ts";

/** The shell that this command came from, and whether it accepts another endpoint. */
export function callerOf(args: Args): Shell {
  return { env: Deno.env.toObject(), acceptEndpoint: args.has("accept-endpoint") };
}
