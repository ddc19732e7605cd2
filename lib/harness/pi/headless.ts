import { Refusal } from "../../system/refusal.ts";
import { encode } from "../../system/text.ts";
import { asData, flag, type Headless, type Script } from "../dialect.ts";
import type { PlanReason } from "../events.ts";
import { THINKING_LEVELS } from "./entries.ts";
import { modelFlags } from "./flags.ts";
import { RpcDialect } from "./rpc.ts";
import { StreamDialect } from "./stream.ts";

/** Linux takes no longer argument than 128 KiB. */
const MAX_ARGUMENT = 128_000;

/**
 * Stdin keeps a prompt out of `ps`, but Pi trims it and then expands a leading `/`. So trailing
 * space follows as an argument, which Pi appends, and a prompt whose start is at risk goes whole.
 */
function withPrompt(args: string[], prompt: string): Omit<Script, "dialect"> {
  const input = /^[\s/]/.test(prompt) ? "" : prompt.trimEnd();
  const argument = input ? prompt.slice(input.length) : asData(prompt, "/");
  if (encode(argument).length > MAX_ARGUMENT || argument.includes("\0")) {
    throw new Refusal<PlanReason>(
      "invalid-option-value",
      `Pi takes a prompt that starts with / or a space only up to ${MAX_ARGUMENT} bytes. Start it with a word.`,
    );
  }
  return argument
    ? { args: [...args, "--", argument], input, promptAt: args.length + 1 }
    : { args, input };
}

export const headless: Headless = {
  efforts: THINKING_LEVELS,
  takesProvider: true,

  // By path, because Pi matches an id by prefix and offers to fork one from another folder.
  ordinary: (run) => ({
    ...withPrompt([
      ...run.passthrough,
      "--mode",
      "json",
      ...flag("--session", run.resume?.path),
      ...modelFlags(run),
    ], run.prompt),
    dialect: new StreamDialect(),
  }),

  verified: (saved, prompt) => ({
    args: ["--mode", "rpc", "--session", saved.path, ...modelFlags(saved)],
    dialect: new RpcDialect(saved, prompt),
  }),
};
