/** What a running harness tells its launcher. */
import type { JsonObject } from "../system/json.ts";
import type { NativeRequest } from "./dialect.ts";
import type { NativeOption } from "./options.ts";
import type { Place, SessionRef } from "./session.ts";

/**
 * `waiting` means waiting for a person. Only the harness's own report makes a UI `idle`; without a
 * report it is `unknown`.
 */
export type ActivityState = "working" | "idle" | "waiting" | "unknown";

/** The settings as the person chose them. Null is the harness's default. */
export interface Settings {
  provider?: string | null;
  model?: string | null;
  effort?: string | null;
  /** The last effort used outside any mode that sets its own, such as a plan mode. */
  ownEffort?: string | null;
  /** False where thinking has a switch of its own, and that is off. */
  thinks?: boolean;
  /** The permission mode or the sandbox, in the harness's own word. */
  permissions?: string | null;
  /** The folders that were added to the working folder. */
  folders?: string[];
  /** The permission rules that last only as long as its process. */
  rules?: { behavior: string; rule: string }[];
  /** What else its UI remembers until it ends, in a form that only its own module reads. */
  memory?: JsonObject;
}

/** The settings as they were last reported, and when that was. */
export interface Reported extends Settings {
  at: number;
  /**
   * When the last run that is known to have had these settings ended. Anything saved in the session
   * after that came from another run.
   */
  heldUntil?: number;
}

/** How full the context is, in tokens. Null is not known. */
export interface ContextUse {
  tokens: number | null;
  window: number | null;
}

export type TurnOutcome = "completed" | "interrupted" | "failed";

/** What a dialog asks of the person. It has no choices if only the dialog itself can answer it. */
export interface UiRequest extends Omit<NativeRequest, "turnId"> {
  id: string;
}

/** How things stand in the conversation that the UI shows. What is absent has not changed. */
export interface Change {
  /** It has no location until the harness has chosen one. */
  session?: { id: string; location: string | null };
  folder?: string;
  settings?: Settings;
  activity?: { state: ActivityState; waitingFor?: string };
  context?: ContextUse;
  /** The last turn that ended. `id` tells one from the next. */
  turn?: { id: string; outcome: TurnOutcome };
  /** The activity to assume until the first report, which may come long after the input box. */
  earlyActivity?: Change["activity"];
  /** The UI has finished starting, but will never report its activity. */
  isSilent?: boolean;
  /** The UI is exiting on a signal, though its exit code will say that the person quit it. */
  wasSignalled?: boolean;
  /** The open dialogs. They count only while the activity is `waiting`. */
  requests?: UiRequest[];
  /**
   * The UI may be showing another conversation, because a side conversation is open (`beside`) or
   * this one has moved to a background job (`background`).
   */
  elsewhere?: "beside" | "background" | null;
}

/** The files through which a launcher and its code inside the harness pass things to each other. */
export interface Post {
  /** The files in which a parcel, and the answer to a request, wait to be taken. */
  parcel: string;
  answer: string;
  /** A FIFO that gets a byte after either is written, for code that cannot watch a file. */
  bell: string;
  /** A folder that outlives the launch, with one file for each ticket. */
  receipts: string;
}

/** A UI that hcom has just started. */
export interface WatchedRun {
  place: Place;
  options: readonly NativeOption[];
  pid: number;
  /** The parent of its private server, if it has one. */
  serverParent?: number;
  startedAt: number;
  /** The session that it was told to resume. */
  session?: SessionRef;
  /** The settings that a resume gave it. */
  settings?: Settings;
  /** It was given a first prompt, so it is not idle before that turn. */
  prompted: boolean;
  reportFile: string;
  post: Post;
  /** Rings the bell, if its launch asked for one. */
  ring(): void;
  /** The title of its pane, where that can be read. */
  title(): Promise<string | undefined>;
  /** Aborted once the UI has exited. One last change still follows. */
  signal: AbortSignal;
}

export interface Live {
  changes(run: WatchedRun): AsyncIterable<Change>;
  /** The setting that would keep a UI from reporting, as a phrase. */
  whySilent?(place: Place, options: readonly NativeOption[]): string | undefined;
}
