import type { Env } from "../../system/environment.ts";
import { type NativeOption, without } from "../options.ts";
import { READ_TOOLS } from "./modes.ts";
import type { ClaudeSession } from "./transcript.ts";

/** With `=`, a value can never be read as a flag. */
export function joinedFlags(values: Record<string, string | null | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => value ? `--${name}=${value}` : []);
}

const MODE_FLAGS = "--permission-mode --dangerously-skip-permissions";

/** The flags that take away every tool that could change something. */
const READ_ONLY: readonly string[] = [`--tools=${READ_TOOLS}`, "--disallowedTools=mcp__*"];

/** Every command runs in Claude's sandbox, or not at all. */
export const SANDBOXED = `--settings=${
  JSON.stringify({
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      autoAllowBashIfSandboxed: true,
    },
  })
}`;

/** Claude does not restore a session's mode reliably, and never its tools. */
export function permissionFlags(
  { permissionMode, readOnly }: Pick<ClaudeSession, "permissionMode" | "readOnly">,
): string[] {
  return [`--permission-mode=${permissionMode}`, ...(readOnly ? READ_ONLY : [])];
}

/** The launch's `options` that still hold, and then the session with its own settings. */
export function resumeFlags(saved: ClaudeSession, options: readonly NativeOption[]): string[] {
  const { id, model, effort } = saved;
  // A session that has had no turn records no model, and then the launch's own flags still hold.
  return [
    ...without(model ? `${MODE_FLAGS} --model --effort` : MODE_FLAGS, options).flat(),
    ...joinedFlags({ resume: id, model, effort }),
    ...permissionFlags(saved),
  ];
}

/** This variable beats `--effort`. */
export const NO_EFFORT_OVERRIDE: Env = { CLAUDE_CODE_EFFORT_LEVEL: "" };
