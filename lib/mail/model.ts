/** What is kept about a message, and about its way to each recipient. */
import type { Identity } from "../agent/identity.ts";
import type { Obstacle } from "../harness/inbox.ts";
import type { SessionRef } from "../harness/session.ts";
import type { ProcessId } from "../system/platform/platform.ts";

/** What the sender wants of the reader. */
export type MessageIntent = "request" | "inform" | "ack";

/**
 * Where a message is, for one recipient. `held` and `paused` wait for the person to release them.
 * `unknown` may have arrived, and is never sent again.
 */
export type MailState =
  | "waiting"
  | "held"
  | "paused"
  | "sending"
  | "delivered"
  | "refused"
  | "unknown"
  | "dropped";

/** The states of mail that may still arrive, as SQL. */
export const UNREAD = "('waiting', 'held', 'paused', 'sending')";

export interface Sender extends Identity {
  /** The name that the sender gave with `--from`. */
  alias?: string;
}

export interface Message {
  id: number;
  sentAt: number;
  sender: Sender;
  intent: MessageIntent | null;
  replyTo: number | null;
  thread: string | null;
  /** The `hcom ask` that waits for the answer, if this is a prompt. */
  process: ProcessId | null;
  text: string;
}

/** The intent to deliver, saved before anything is sent. */
export interface Attempt {
  ticket: string;
  /** The session that was open, and where it ended then. A listener has none. */
  session?: Pick<SessionRef, "id"> & { location: string | null; position: number };
}

/** A message on its way to one principal. */
export interface Mail extends Message {
  principal: string;
  state: MailState;
  /** 1 once the person has let it through. */
  released: number;
  attempt: Attempt | null;
}

/** Each completes the sentence "It waits, because ...". */
export const OBSTACLES: Record<Obstacle, string> = {
  starting: "the agent is not ready for input",
  turn: "a turn is running",
  reset: "the agent is being reset",
  dialog: "a dialog is open",
  escape: "its turn was stopped, as by Escape, and nobody has given it a prompt since",
  draft:
    "the conversation has had no turn, and has a draft or no tmux pane; it goes in after a first prompt",
  background: "the conversation has moved to the background",
};

/** What keeps mail from an idle agent until a person acts. */
export const NEEDS_PERSON: readonly unknown[] = ["escape", "draft", "background"];
