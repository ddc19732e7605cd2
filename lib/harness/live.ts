/** What a running harness tells its launcher. */
import type { JsonObject } from "../system/json.ts";
import type { NativeRequest } from "./dialect.ts";
import type { NativeOption } from "./options.ts";
import type { Place, SessionRef } from "./session.ts";

/** `waiting` is for a person. `idle` needs the harness's own word; without any, it is `unknown`. */
export type ActivityState = "working" | "idle" | "waiting" | "unknown";

/** The settings as the person chose them. Null is the harness's default. */
export interface Settings {
  provider?: string | null;
  model?: string | null;
  effort?: string | null;
  /** The effort that it last had outside a mode with an effort of its own. */
  ownEffort?: string | null;
  /** False where thinking has a switch of its own, and that is off. */
  thinks?: boolean;
  /** The permission mode or the sandbox, in the harness's own word. */
  permissions?: string | null;
  /** The folders that were added to its own. */
  folders?: string[];
  /** The permission rules that last only as long as its process. */
  rules?: { behavior: string; rule: string }[];
  /** What else its UI remembers until it ends, in a form that only its own module reads. */
  memory?: JsonObject;
}

/** The settings as they were last reported, and when that was. */
export interface Reported extends Settings {
  at: number;
  /** The end of the last run that is known to have had them. What was saved later is another's. */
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
  /** What it says that it does before its first report, which may come long after its input box. */
  earlyActivity?: Change["activity"];
  /** It is past its start, though it will never say what it is doing. */
  isSilent?: boolean;
  /** It is exiting on a signal, though its exit code will say that the person quit it. */
  wasSignalled?: boolean;
  /** The open dialogs. They count only while it is waiting. */
  requests?: UiRequest[];
  /** The UI may be showing another conversation: one beside this, or this has left for the background. */
  elsewhere?: "beside" | "background" | null;
}

/** The files through which a launcher and its code inside the harness pass things to each other. */
export interface Post {
  /** Where a parcel waits to be taken, and where the answer to a request does. */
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
  /** What in its settings would keep a UI from reporting, as a phrase. */
  whySilent?(place: Place, options: readonly NativeOption[]): string | undefined;
}
