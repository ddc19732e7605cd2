import type { Env } from "../../system/environment.ts";
import type { ClaudeSession } from "./transcript.ts";

/** With `=`, a value can never be read as a flag. */
export function joinedFlags(values: Record<string, string | null | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => value ? `--${name}=${value}` : []);
}

/** Claude restores neither effort nor, reliably, the mode, so all three settings are stated. */
export function resumeFlags({ id, model, effort, permissionMode }: ClaudeSession): string[] {
  return joinedFlags({ resume: id, model, effort, "permission-mode": permissionMode });
}

/** This variable beats `--effort`. */
export const NO_EFFORT_OVERRIDE: Env = { CLAUDE_CODE_EFFORT_LEVEL: "" };
