import { Refusal } from "../../system/refusal.ts";
import { encode } from "../../system/text.ts";

import { asData, flag, type Headless, type OrdinaryRun, type Script } from "../dialect.ts";
import type { PlanReason } from "../events.ts";
import { splitForeign, without } from "../options.ts";
import type { SavedSession } from "../saved.ts";
import { THINKING_LEVELS } from "./entries.ts";
import { modelFlags, RECORDED } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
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

/** Pi has no sandbox, so its tools are its only limit. It restores them by itself. */
function accessFlags(access: string | undefined): string[] {
  return access === "read" ? ["--tools", "read,grep,find,ls", "--no-mcp"] : [];
}

/** Left to itself, Pi gives the history to another provider once the saved model is not configured. */
function modelOf(
  { saved, provider, model, effort, passthrough }: OrdinaryRun<SavedSession>,
): string[] {
  const isNamed = model !== undefined ||
    splitForeign(GRAMMAR, passthrough).some(([name]) => name === "--model");
  return modelFlags(saved && !isNamed ? { ...saved, effort } : { provider, model, effort });
}

export const headless: Headless = {
  efforts: THINKING_LEVELS,
  takesProvider: true,
  takesSandbox: false,
  limits: { namesAccess: () => false, narrowed: (saved) => saved, effectOf: () => "narrows" },

  // By path, because Pi matches an id by prefix and offers to fork one from another folder.
  ordinary: (run) => ({
    ...withPrompt([
      ...accessFlags(run.access),
      ...run.passthrough,
      "--mode",
      "json",
      ...flag("--session", run.resume?.path),
      ...modelOf(run),
    ], run.prompt),
    dialect: new StreamDialect(),
  }),

  verified: ({ saved, prompt, access, options }) => ({
    args: [
      ...without(RECORDED, options).flat(),
      ...accessFlags(access),
      ...["--mode", "rpc", "--session", saved.path],
      ...modelFlags(saved),
    ],
    dialect: new RpcDialect(saved, prompt),
  }),
};
