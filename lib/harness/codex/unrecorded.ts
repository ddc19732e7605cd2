/** Codex records no change of permissions before a thread's first turn. This keeps a resume within one. */
import { ifPresent } from "../../system/files.ts";
import type { Reported } from "../live.ts";
import type { CodexSession } from "./rollout.ts";
import { readOnly } from "./sandbox.ts";

const UNKNOWN_PERMISSIONS =
  "Codex did not record the permissions that were chosen in this empty conversation, so it is read-only. Choose them again with /permissions.";
const PERMISSIONS_COMMAND = /"(permissions|approvals)"/g;

const JUST_MS = 2000;

/** Follows the list of commands that Codex's UIs have run. It does not say which UI ran one. */
export class CommandLog {
  readonly path: string;
  #text: string;

  constructor(home: string) {
    this.path = `${home}/slash_command_usage.json`;
    this.#text = this.#read() ?? "";
  }

  /** Whether `/permissions` has been run since the last call. */
  hasPermissions(): boolean {
    const [before, now] = [this.#text, this.#read() ?? this.#text];
    this.#text = now;
    const count = (text: string): number => text.match(PERMISSIONS_COMMAND)?.length ?? 0;
    // A full list drops its oldest entry, which can keep the count the same.
    return count(now) > count(before) || (now !== before && count(now.slice(-16)) > 0);
  }

  /** Whether the newest command starts a conversation, and has only just been run. */
  hasJustCleared(): boolean {
    const at = ifPresent(() => Deno.statSync(this.path))?.mtime?.getTime() ?? 0;
    return Date.now() - at < JUST_MS && /"(clear|new)"\W*$/.test(this.#read() ?? "");
  }

  #read(): string | undefined {
    return ifPresent(() => Deno.readTextFileSync(this.path)) || undefined;
  }
}

/** A rollout has its thread's settings, but for an effort from before the plan mode that it began in. */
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
