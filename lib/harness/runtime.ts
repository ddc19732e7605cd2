/** What a reset needs to know about a harness that is running in a pane. */
import type { BoxShape } from "./screen.ts";
import type { Place } from "./session.ts";

export const RUNTIME_NAMES = ["claude", "codex", "grok"] as const;
export type RuntimeName = typeof RUNTIME_NAMES[number];

export type Activity = "idle" | "working" | "blocked" | "unknown";

export interface LiveSession {
  /** The harness's own folder, as {@link Runtime.home} gave it. */
  home: string;
  pid: number;
  id: string;
}

export interface Runtime {
  /** The command that starts a new session in the same process and folder. */
  clear: string;
  box: BoxShape;
  home(place: Place): string;
  /** The settings file that `foreman hooks` edits. */
  hooksFile(place: Place): string;
  /** What the harness's own files say. Codex has none of this: its server is asked. */
  status?: {
    /** A folder that changes when the activity does. */
    folder(session: LiveSession): string | undefined;
    activity(session: LiveSession): Activity;
    /** Whether a prompt has got past the hooks in this session. */
    hasStarted(session: LiveSession): boolean;
  };
}

export function isRuntime(name: unknown): name is RuntimeName {
  return RUNTIME_NAMES.includes(name as RuntimeName);
}
