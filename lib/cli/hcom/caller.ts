/** Reads and checks what the caller gave to a command that starts or prompts an agent. */
import { knownName } from "../../agent/lookup.ts";
import type { Shell } from "../../agent/target.ts";
import type { Args } from "../../system/args.ts";
import { refuse } from "../../system/refusal.ts";
import type { Store } from "../../system/store.ts";
import { PERMISSION_FLAGS } from "./flags.ts";

/** The caller's environment, with the flags that accept another endpoint or change settings. */
export function callerOf(args: Args, isOneResponse = false): Shell {
  const permissions = Object.keys(PERMISSION_FLAGS).filter((flag) => args.has(flag))
    .map((flag) => [flag, args.need(flag)]);
  return {
    env: Deno.env.toObject(),
    acceptEndpoint: args.has("accept-endpoint"),
    amendment: {
      model: args.get("model"),
      effort: args.get("effort"),
      folder: args.get("dir"),
      permissions: Object.fromEntries(permissions),
      isOneResponse,
    },
  };
}

/**
 * Refuses a prompt that is only an agent's name, which is probably a mistake. `meant` gives the
 * command to suggest.
 */
export function assertNoName(
  store: Store,
  prompt: string | undefined,
  meant: (name: string) => string,
): void {
  const name = prompt !== undefined && /^[\w-]+$/.test(prompt) && knownName(store, prompt);
  if (!name) return;
  throw refuse(
    "invalid-request",
    `${name} is an agent's name, so it was not sent as a prompt. You may have meant \`${
      meant(name)
    }\`.`,
  );
}
