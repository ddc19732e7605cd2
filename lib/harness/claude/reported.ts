/** Joins what a Claude reported while it ran with what its transcript says. */
import { realFolder } from "../../system/files.ts";
import type { Reported } from "../live.ts";
import type { NativeOption } from "../options.ts";
import type { ClaudeSession } from "./transcript.ts";

/** A transcript has the model and effort of its last turn, and no rule. A report has the person's choice. */
export function withReport(saved: ClaudeSession, reported: Reported): ClaudeSession | undefined {
  const { at, heldUntil = 0, permissions: mode, model, effort = null, folders, rules = [] } =
    reported;
  if (!saved.isCleared && (saved.promptedAt ?? 0) > Math.max(at, heldUntil)) return undefined;
  // The file's mode counts only if it came after the watch. After `/resume`, Claude saves a stale one.
  const writtenAt = Deno.statSync(saved.location).mtime?.getTime() ?? 0;
  const keepsMode = !saved.isCleared && !saved.doubt && writtenAt > Math.max(at, heldUntil);
  return {
    ...saved,
    thinks: reported.thinks,
    ...(model && { model, effort, isReported: true }),
    ...(mode && !keepsMode && { access: mode, permissionMode: mode, doubt: undefined }),
    ...(folders && { folders: folders.filter(realFolder) }),
    // No flag gives a rule that asks. Left out, it would let the call through, so it denies.
    rules: [
      ...new Set(
        rules.map(({ behavior, rule }) =>
          `${behavior === "allow" ? "--allowedTools" : "--disallowedTools"}=${rule}`
        ),
      ),
    ].map((flag): NativeOption => [flag]),
  };
}
