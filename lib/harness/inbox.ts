/** The way into a running UI, for text and for the answer to a request. */
import type { JsonObject } from "../system/json.ts";
import type { Change, WatchedRun } from "./live.ts";
import type { NativeOption } from "./options.ts";
import type { Place } from "./session.ts";

/** Text that goes in as one piece, and has one receipt. */
export interface Parcel {
  /** Made for this one attempt. Mail has it in its text, by which a session shows it. */
  ticket: string;
  text: string;
  /** It needs a turn of its own, and the model reads it as the person's prompt. */
  isPrompt: boolean;
  /** In place of text: start a new conversation with the same settings. */
  clears?: boolean;
  /** It is returned unless this session is the open one. */
  session?: string;
  /** It is returned if the person has a draft, or has stopped the last turn. */
  yields?: boolean;
}

/**
 * How far a parcel got. `entering` is written before the model can be given it, so with no receipt
 * it never was. `queued` is with a queue that outlives the UI, and `returned` may be sent again.
 */
export type Receipt = "queued" | "entering" | "entered" | "returned" | "refused";

/** Why mail cannot go in now.  */
export type Obstacle = "starting" | "turn" | "reset" | "dialog" | "escape" | "draft" | "background";

/** The input box of the UI's pane. */
export interface InputBox {
  /** Whether it is shown and empty, with nobody at its keys. */
  isFree(): Promise<boolean>;
  /** Pastes and submits the text as one step. False, with nothing sent, if a key has come since that look. */
  submit(text: string): Promise<boolean>;
}

/** What the launcher gives an inbox to work with. */
export interface Doorstep {
  run: WatchedRun;
  /** How things stand now. */
  standing(): Change;
  box: InputBox | undefined;
  receipt(ticket: string): Receipt | undefined;
  note(ticket: string, receipt: Receipt): void;
  /** Whether the session has the parcel that is on its way. */
  hasArrived(): boolean;
  /** Waits until `check` holds. False once the UI has exited, or has been idle for `idleMs`. */
  until(check: () => boolean, idleMs: number): Promise<boolean>;
}

/** Tries once, and returns when the session or the receipt says what came of it. */
export type Attempt = () => Promise<void>;

/** What a harness's own settings do with another agent's message. */
export type InboundRule = "accept" | "hold" | "refuse";

export interface Inbox {
  /** Whether it would take this text as a prompt, and run nothing. */
  takesAsPrompt(text: string): boolean;
  /** Its module takes prompts and clears, so that a reset needs no keys. */
  isKeyless?: true;
  /** The safe way in at this moment, or what to wait for. Nothing is sent yet. */
  route(parcel: Parcel, door: Doorstep): Attempt | Obstacle | Promise<Attempt | Obstacle>;
  /** Takes a `queued` parcel back. Returns whether it was still there. */
  withdraw?(ticket: string, session: string, place: Place): Promise<boolean>;
  /** Gives an open dialog its answer. The receipt says if it was still open. */
  answer?(ticket: string, request: string, answer: JsonObject, run: WatchedRun): void;
  inboundRule?(place: Place, options: readonly NativeOption[]): InboundRule;
}
