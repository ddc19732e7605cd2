/** Joins what a Claude reported while it ran with what its transcript says. */
import type { Reported } from "../live.ts";
import type { ClaudeSession } from "./transcript.ts";

/** A later prompt was somebody else's, and so is a mode that the file got in a later, orderly exit. */
export function withReport(
  saved: ClaudeSession,
  { at, permissions: mode }: Reported,
): ClaudeSession {
  const writtenAt = Deno.statSync(saved.location).mtime?.getTime() ?? 0;
  const fileIsNewer = (saved.promptedAt ?? 0) > at || (!saved.doubt && writtenAt > at);
  if (!mode || fileIsNewer) return saved;
  return { ...saved, access: mode, permissionMode: mode, doubt: undefined };
}
