/** Joins what a Claude reported while it ran with what its transcript says. */
import { realFolder } from "../../system/files.ts";
import type { Reported } from "../live.ts";
import type { NativeOption } from "../options.ts";
import { watchedUntil } from "../saved.ts";
import type { ClaudeSession } from "./transcript.ts";

/**
 * The session with its reported settings, or undefined if it has had a prompt since. The report has
 * the person's last choice, while a transcript has only the last turn's model and effort, and no rules.
 */
export function withReport(saved: ClaudeSession, reported: Reported): ClaudeSession | undefined {
  const { permissions: mode, model, effort = null, folders, rules = [] } = reported;

  if (!saved.isCleared && (saved.promptedAt ?? 0) > watchedUntil(reported)) return undefined;
  // After `/resume`, Claude saves a stale mode. So the transcript's mode counts only if the file was
  // written after the watch had ended.
  const writtenAt = Deno.statSync(saved.location).mtime?.getTime() ?? 0;
  const keepsMode = !saved.isCleared && !saved.doubt && writtenAt > watchedUntil(reported);
  // No flag gives a rule that asks. Leaving such a rule out would let its calls through, so it denies them.
  const ruleFlags = rules.map(({ behavior, rule }) =>
    `${behavior === "allow" ? "--allowedTools" : "--disallowedTools"}=${rule}`
  );
  return {
    ...saved,
    thinks: reported.thinks,
    ...(model && { model, effort, isReported: true }),
    ...(mode && !keepsMode && { access: mode, permissionMode: mode, doubt: undefined }),
    ...(folders && { folders: folders.filter(realFolder) }),
    rules: [...new Set(ruleFlags)].map((flag): NativeOption => [flag]),
  };
}
