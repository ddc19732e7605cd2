/** Builds the flags that give Claude a session's settings and limits. */
import type { Env } from "../../system/environment.ts";
import { type NativeOption, without } from "../options.ts";
import { USUAL_TOOLS } from "./tool_limits.ts";
import type { ClaudeSession } from "./transcript.ts";

/** `--NAME=VALUE` for each value that is set. Joined by `=`, a value can never be read as a flag. */
export function joinedFlags(values: Record<string, string | null | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => value ? `--${name}=${value}` : []);
}

export const MODE_FLAGS = "--permission-mode --dangerously-skip-permissions";

/**
 * The option that makes every command run in Claude's sandbox, or not at all. With `unasked`, a
 * command also needs no approval.
 */
export function sandboxOption(unasked: boolean): NativeOption {
  const sandbox = {
    enabled: true,
    failIfUnavailable: true,
    allowUnsandboxedCommands: false,
    autoAllowBashIfSandboxed: unasked,
  };
  return ["--settings", JSON.stringify({ sandbox })];
}

/** The options that restore a session's list of tools and its sandbox. */
export function limitOptions(
  { tools, sandboxed }: Pick<ClaudeSession, "tools" | "sandboxed">,
): NativeOption[] {
  const isMcp = (name: string): boolean => name.startsWith("mcp__");
  const options: NativeOption[] = [];
  if (tools) {
    options.push([`--tools=${tools.filter((name) => !isMcp(name))}`]);
    if (!tools.some(isMcp)) options.push(["--disallowedTools=mcp__*"]);
    // On a resume, Claude offers and records each tool of the first turn again, unless it is denied.
    const gone = USUAL_TOOLS.filter((name) => !tools.includes(name));
    if (gone.length > 0) options.push([`--disallowedTools=${gone}`]);
  }
  if (sandboxed) options.push(sandboxOption(false));
  return options;
}

/**
 * The flags for a session's mode, which Claude restores unreliably, and its limits, which it never
 * does.
 */
export function permissionFlags(
  saved: Pick<ClaudeSession, "permissionMode" | "tools" | "sandboxed">,
): string[] {
  return [`--permission-mode=${saved.permissionMode}`, ...limitOptions(saved).flat()];
}

/** The launch's `options` that still hold, and then the session with its own settings. */
export function resumeFlags(saved: ClaudeSession, options: readonly NativeOption[]): string[] {
  const { id, model, effort, thinks, folders, rules = [], isCleared } = saved;
  const replaced = [MODE_FLAGS];
  // A session that has had no turn records no model, and then the launch's own flags still hold.
  if (model) replaced.push("--model");
  if (effort || saved.isReported) replaced.push("--effort");
  if (folders) replaced.push("--add-dir");
  return [
    ...without(replaced.join(" "), options).flat(),
    ...joinedFlags({ resume: isCleared ? null : id, model, effort }),
    ...(thinks === false ? ["--thinking=disabled"] : []),
    ...(folders ?? []).map((folder) => `--add-dir=${folder}`),
    ...rules.flat(),
    ...permissionFlags(saved),
  ];
}

/** Blanks the variable that would otherwise override `--effort`. */
export const NO_EFFORT_OVERRIDE: Env = { CLAUDE_CODE_EFFORT_LEVEL: "" };
