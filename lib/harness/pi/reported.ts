/** Joins what a Pi reported while it ran with what its session says. */
import type { Reported } from "../live.ts";
import { type SavedSession, watchedUntil } from "../saved.ts";

/**
 * The session with its reported model, or undefined if its file was written since. After a move in the
 * session's tree Pi keeps the running model, but records it on that branch only with the next turn.
 */
export function withReport(saved: SavedSession, reported: Reported): SavedSession | undefined {
  const { provider, model, effort = null } = reported;
  const writtenAt = Deno.statSync(saved.location).mtime?.getTime() ?? 0;
  if (!saved.isCleared && writtenAt > watchedUntil(reported)) return undefined;
  return provider && model ? { ...saved, provider, model, effort } : saved;
}
