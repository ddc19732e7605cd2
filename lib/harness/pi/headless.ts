/** The commands that run Pi without its UI, and the dialect that each one speaks. */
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

/** Linux limits one argument to 128 KiB. */
const MAX_ARGUMENT = 128_000;

/**
 * Passes a prompt to Pi unchanged. Stdin keeps it out of `ps`, but Pi trims stdin and then expands a
 * leading `/`. So trailing space goes in an argument, which Pi appends, and a prompt that starts with
 * a space or `/` goes in the argument as a whole.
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

/**
 * A resume names its saved model, unless the caller names another. Otherwise Pi would send the history
 * to another provider once the saved model is no longer configured.
 */
function modelFlagsFor(
  { saved, provider, model, effort, passthrough }: OrdinaryRun<SavedSession>,
): string[] {
  const isNamed = model !== undefined ||
    splitForeign(GRAMMAR, passthrough).some(([name]) => name === "--model");
  return modelFlags(saved && !isNamed ? { ...saved, effort } : { provider, model, effort });
}

/**
 * A session is named by path, because Pi matches an id by prefix and offers to fork another
 * folder's.
 */
function argsFor(run: OrdinaryRun<SavedSession>, mode: string): string[] {
  return [
    ...toolFlags(run.access, run.saved),
    ...run.passthrough,
    ...["--mode", mode],
    ...flag("--session", run.resume?.location),
    ...modelFlagsFor(run),
  ];
}

/**
 * A verified run with the calling program's extension, which may work only in JSON mode. That mode
 * cannot be asked for its settings, so `settings_check.mjs` confirms them from inside Pi.
 */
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
