/** What it takes to read a harness's UI in a pane, and to give it a new context. */
import type { ActivityState } from "./live.ts";
import type { BoxShape } from "./screen.ts";
import type { Place } from "./session.ts";

/** A session that a UI has open. */
export interface OpenSession {
  /** The harness's own folder, as {@link PaneDriver.home} gave it. */
  home: string;
  pid: number;
  id: string;
}

export interface PaneDriver {
  /** The command that starts a new session in the same process and folder. */
  clear: string;
  box: BoxShape;
  home(place: Place): string;
  /** Herdr keeps showing the old session after a clear. */
  losesHerdr?: true;
  /** Reads the state from the harness's own files. Absent if its server is asked instead. */
  status?: {
    /** A folder that changes when the activity does. */
    folder(session: OpenSession): string | undefined;
    activity(session: OpenSession): ActivityState;
    /** Whether a prompt has got past the hooks in this session. */
    hasStarted(session: OpenSession): boolean;
  };
}
