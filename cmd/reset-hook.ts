/** The verifier behind `reset-hook.sh`. Run with `-P=reset-hook`, which cannot start a harness. */
import { resetHook } from "../lib/cli/reset_hook.ts";

await resetHook(Deno.args);
Deno.exit(0);
