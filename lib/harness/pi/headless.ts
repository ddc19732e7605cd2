import { refuse } from "../../system/refusal.ts";
import { encode } from "../../system/text.ts";
import { asData, flag, type Headless, type OrdinaryRun, type Script } from "../dialect.ts";
import { splitForeign, without } from "../options.ts";
import type { SavedSession } from "../saved.ts";
import { THINKING_LEVELS } from "./entries.ts";
import { modelFlags, RECORDED } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import { HostedDialect } from "./hosted.ts";
import { limits, toolFlags } from "./limits.ts";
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
    throw refuse(
      "invalid-option-value",
      `Pi takes a prompt that starts with / or a space only up to ${MAX_ARGUMENT} bytes. Start it with a word.`,
    );
  }
  return argument
    ? { args: [...args, "--", argument], input, promptAt: args.length + 1 }
    : { args, input };
}

/** Left to itself, Pi gives the history to another provider once the saved model is not configured. */
function modelFlagsFor(
  { saved, provider, model, effort, passthrough }: OrdinaryRun<SavedSession>,
): string[] {
  const isNamed = model !== undefined ||
    splitForeign(GRAMMAR, passthrough).some(([name]) => name === "--model");
  return modelFlags(saved && !isNamed ? { ...saved, effort } : { provider, model, effort });
}

/** By path, because Pi matches an id by prefix and offers to fork one from another folder. */
function argsFor(run: OrdinaryRun<SavedSession>, mode: string): string[] {
  return [
    ...toolFlags(run.access, run.saved),
    ...run.passthrough,
    ...["--mode", mode],
    ...flag("--session", run.resume?.location),
    ...modelFlagsFor(run),
  ];
}

/** A host's extension may act only in JSON mode. There, an extension of ours confirms the settings. */
function hostedScript(
  args: string[],
  saved: SavedSession,
  prompt: string,
): Script {
  if (Deno.build.standalone) {
    throw refuse(
      "unsupported-option",
      "A compiled hcn has no file for Pi to confirm its settings with. Use an installed one with --extension.",
    );
  }
  const check = ["-e", `${import.meta.dirname}/settings_check.mjs`];
  const { id, provider, model, effort } = saved;
  return {
    ...withPrompt([...args, "--mode", "json", ...check], prompt),
    env: { BATON_PI_SETTINGS: JSON.stringify([id, provider, model, effort]) },
    dialect: new HostedDialect(saved),
  };
}

export const headless: Headless = {
  efforts: THINKING_LEVELS,
  limits,

  ordinary: (run, prompt) => ({
    ...withPrompt(argsFor(run, "json"), prompt),
    dialect: new StreamDialect(),
  }),

  lasting: (run, id) => ({
    args: [...argsFor(run, "rpc"), ...run.resume ? [] : ["--session-id", id]],
    dialect: new RpcDialect({ id: run.resume?.id ?? id }),
  }),

  verified({ saved, hostedPrompt, passthrough = [], access, options, forkAs }) {
    const args = [
      ...without(RECORDED, options).flat(),
      ...toolFlags(access, saved),
      ...passthrough,
      ...[forkAs ? "--fork" : "--session", saved.location],
      ...flag("--session-id", forkAs),
      ...modelFlags(saved),
    ];
    if (hostedPrompt) return hostedScript(args, saved, hostedPrompt);
    return {
      args: ["--mode", "rpc", ...args],
      dialect: new RpcDialect({ ...saved, id: forkAs ?? saved.id }),
    };
  },
};
