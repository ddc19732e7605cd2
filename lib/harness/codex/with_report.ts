/**
 * Completes a saved session with what its launcher saw. Codex records no change of permissions
 * before a thread's first turn, so this keeps a resume from running wider than the person chose.
 */
import type { Reported } from "../live.ts";
import type { CodexSession } from "./rollout.ts";
import { readOnly } from "./sandbox.ts";

const UNKNOWN_PERMISSIONS =
  "Codex did not record the permissions that were chosen in this empty conversation, so it is read-only. Choose them again with /permissions.";

/**
 * A rollout holds its thread's settings, unless the thread has had no turn. If the thread began in
 * plan mode, the rollout also lacks the person's own effort. `reported` fills both gaps.
 */
export function withReport(found: CodexSession, reported: Reported): CodexSession {
  const { model, effort = null, permissions, ownEffort = null } = reported;
  const saved = found.planning?.ownEffort === null ? { ...found, planning: { ownEffort } } : found;
  if (!saved.isCleared) return { ...saved, wasWatched: model === saved.model };
  // An empty thread has no rollout. It may have been started with other settings than the one before it.
  const empty = model && !saved.planning ? { ...saved, model, effort } : saved;
  if (permissions !== null && permissions !== "read-only") return empty;
  return {
    ...empty,
    sandbox: readOnly(saved.sandbox),
    access: "read-only",
    ...(permissions === null && { reviewer: "user", doubt: UNKNOWN_PERMISSIONS }),
  };
}
