/**
 * Spells the portable options for Codex. `codex app-server` takes only `-c`, `--enable` and
 * `--disable`, so every option uses those.
 */
import { refuse } from "../../system/refusal.ts";
import { splitForeign } from "../options.ts";
import { fixed, type NativeWords, type Portable, type Setting } from "../portable.ts";
import { type CodexConfig, hasFullAccess, readConfig } from "./config.ts";
import { GRAMMAR } from "./grammar.ts";
import { SANDBOX_MODES } from "./grant.ts";
import { configFlags } from "./overrides.ts";
import type { CodexSession } from "./rollout.ts";

type Run = Setting<CodexSession>;

function configOf({ place, passthrough }: Run): CodexConfig {
  return readConfig(place, splitForeign(GRAMMAR, passthrough));
}

function hasNoSandbox(run: Run): boolean {
  if (run.saved) return run.saved.sandbox.mode === SANDBOX_MODES.full;
  return hasFullAccess(configOf(run));
}

function autonomy(isOn: boolean, run: Run): NativeWords {
  if (isOn) {
    return { args: configFlags({ sandbox_mode: SANDBOX_MODES.full, approval_policy: "never" }) };
  }
  if (run.access === "full") {
    throw refuse(
      "mutually-exclusive-options",
      `Autonomy is off for this run, and its sandbox is ${SANDBOX_MODES.full}. Pass --access write, or --autonomy.`,
    );
  }
  const isOpen = !run.access && hasNoSandbox(run);
  return { args: isOpen ? configFlags({ sandbox_mode: SANDBOX_MODES.write }) : [] };
}

function systemPrompt(instructions: string, run: Run): NativeWords {
  if (configOf(run).settings.model_instructions_file === undefined) {
    return { args: configFlags({ instructions }) };
  }
  throw refuse(
    "mutually-exclusive-options",
    "Codex's config has a model_instructions_file, which it would use in place of this system prompt. Remove one of them.",
  );
}

export const portable: Portable<CodexSession> = {
  autonomy: {
    native: autonomy,
  },
  systemPrompt: { native: systemPrompt },
  contextWindow: {
    range: [1, 272_000],
    native: (tokens) => ({ args: configFlags({ model_context_window: tokens }) }),
  },
  memory: fixed("--disable", "memories"),
  shell: fixed("--disable", "shell_tool"),
};
