/** How text, and the answer to an approval request, get into a running UI. */
import type { JsonObject } from "../system/json.ts";
import type { Change, WatchedRun } from "./live.ts";
import type { NativeOption } from "./options.ts";
import type { Place } from "./session.ts";

/** Text that goes in as one piece, and has one receipt. */
export interface Parcel {
  /** The id of this one attempt. Mail includes it in its text, so the session can prove arrival. */
  ticket: string;
  text: string;
  /** It needs a turn of its own, and the model reads it as the person's prompt. */
  isPrompt: boolean;
  /** In place of text: start a new conversation with the same settings. */
  clears?: boolean;
  /** The parcel is returned undelivered unless this session is the open one. */
  session?: string;
  /** The parcel is returned undelivered if the person has a draft, or has stopped the last turn. */
  yields?: boolean;
}

/**
 * How far a parcel got. `entering` is written before the model can see the parcel, so a parcel with
 * no receipt was never seen. `queued` means that it is in a queue that outlives the UI, and
 * `returned` that it may be sent again.
 */
export type Receipt = "queued" | "entering" | "entered" | "returned" | "refused";

/** Why mail cannot go in now. `escape` means that the person has interrupted the last turn. */
export type Obstacle = "starting" | "turn" | "reset" | "dialog" | "escape" | "draft" | "background";

/** The input box of the UI's pane. */
export interface InputBox {
  /** Whether the box is shown and empty, and nobody is typing. */
  isFree(): Promise<boolean>;
  /**
   * Pastes and submits the text as one step. Returns false, with nothing sent, if a key has been
   * pressed since `isFree` was called.
   */
  submit(text: string): Promise<boolean>;
}

/** What the launcher gives an inbox to work with. */
export interface Doorstep {
  run: WatchedRun;
  /** All that the UI has reported so far, merged into one change. */
  standing(): Change;
  box: InputBox | undefined;
  receipt(ticket: string): Receipt | undefined;
  note(ticket: string, receipt: Receipt): void;
  /** Whether the session has the parcel that is on its way. */
  hasArrived(): boolean;
  /** Waits until `check` holds. False once the UI has exited, or has been idle for `idleMs`. */
  until(check: () => boolean, idleMs: number): Promise<boolean>;
}

/** Tries one delivery, and returns when the session or the receipt shows its outcome. */
export type Attempt = () => Promise<void>;

/** What a harness's own settings do with another agent's message. */
export type InboundRule = "accept" | "hold" | "refuse";

export interface Inbox {
  /** Whether the UI would take this text as a plain prompt, and not as a command or keys. */
  takesAsPrompt(text: string): boolean;
  /** Baton's module in the harness can submit prompts and clear, so a reset needs no keystrokes. */
  isKeyless?: true;
  /** The safe way in at this moment, or what to wait for. Nothing is sent yet. */
  route(parcel: Parcel, door: Doorstep): Attempt | Obstacle | Promise<Attempt | Obstacle>;
  /** Takes a `queued` parcel back. Returns whether it was still there. */
  withdraw?(ticket: string, session: string, place: Place): Promise<boolean>;
  /** Answers an open dialog. The ticket's receipt says whether the dialog was still open. */
  answer?(ticket: string, request: string, answer: JsonObject, run: WatchedRun): void;
  inboundRule?(place: Place, options: readonly NativeOption[]): InboundRule;
}
