/** Joins what a Pi reported while it ran with what its session says. */
import type { Reported } from "../live.ts";
import type { SavedSession } from "../saved.ts";

/** A move in the session's tree keeps the running model, which only the next turn would record there. */
export function withReport(saved: SavedSession, reported: Reported): SavedSession | undefined {
  const { at, heldUntil = 0, provider, model, effort = null } = reported;
  const writtenAt = Deno.statSync(saved.location).mtime?.getTime() ?? 0;
  if (!saved.isCleared && writtenAt > Math.max(at, heldUntil)) return undefined;
  return provider && model ? { ...saved, provider, model, effort } : saved;
}
