/** What a thread starts with, whether a launch or a `/clear` opens it. */
import { asText } from "../../system/json.ts";
import { platform } from "../../system/process.ts";
import { refuse } from "../../system/refusal.ts";
import type { Settings } from "../live.ts";
import { lastValue, type NativeOption, splitForeign } from "../options.ts";
import type { Place } from "../session.ts";
import { type CodexConfig, readConfig } from "./config.ts";
import { GRAMMAR } from "./grammar.ts";
import type { CodexSession } from "./rollout.ts";
import { nameOf } from "./sandbox.ts";

/**
 * The config's sandbox in one word. A built-in profile takes the name of the mode that it equals.
 */
function sandboxName(sandbox: CodexConfig["sandbox"]): string {
  if ("mode" in sandbox) return sandbox.mode;
  const builtIn = /^:(workspace$)?(.*)/.exec(sandbox.profile);
  if (!builtIn) return sandbox.profile;
  return builtIn[2] || "workspace-write";
}

/** The settings of a thread that has recorded none yet. */
export function launchSettings(
  { settings, sandbox }: CodexConfig,
  options: readonly NativeOption[],
): Settings {
  return {
    model: asText(lastValue("-m --model", options) ?? settings.model) ?? null,
    effort: asText(settings.model_reasoning_effort) ?? null,
    permissions: sandboxName(sandbox),
  };
}

/**
 * Refuses if the thread that `/clear` opens would have other settings than `saved`. `/clear` reads
 * the flags and the config afresh, and keeps only what `/permissions` chose. `launched` names the
 * permissions of the UI's first thread.
 */
export function assertClearKeeps(
  saved: CodexSession,
  pid: number,
  place: Place,
  { name, launched }: { name: string; launched?: string | null },
): void {
  const options = splitForeign(GRAMMAR, platform.arguments(pid));
  const config = readConfig(place, options);
  const next = launchSettings(config, options);
  if (saved.planning) {
    throw refuse(
      "reset_cannot_finish",
      `A clear would take ${name} out of plan mode. Leave that first, after \`hcom attach ${name}\`.`,
    );
  }
  const differing = Object.entries({
    // With no model named anywhere, both threads have Codex's own default.
    model: next.model !== null && next.model !== saved.model,
    effort: next.effort !== null && next.effort !== saved.effort,
    provider: (config.settings.model_provider ?? "openai") !== (saved.provider ?? "openai"),
    sandbox: ![nameOf(saved.sandbox), launched ?? next.permissions].includes(next.permissions),
  }).find(([, differs]) => differs)?.[0];
  if (!differing) return;
  throw refuse(
    "reset_cannot_finish",
    `A clear would give ${name} another ${differing}, from its flags or its config. To make its own hold, ` +
      `run \`hcom stop ${name} && hcom resume ${name} --model ${saved.model}\`.`,
  );
}
