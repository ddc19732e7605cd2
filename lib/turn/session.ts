/** A session as an object, for programs. */
import type { SessionEvent } from "../harness/events.ts";
import { newId } from "../system/ids.ts";
import { refuse } from "../system/refusal.ts";
import { Connection, type Plan } from "./connection.ts";
import { flawIn, type Prompting } from "./orders.ts";
import { assertFree } from "./plan.ts";
import { previewSession, type SessionRequest } from "./session_plan.ts";

/** A request for a session, with the means to end it. */
export interface SessionOptions extends SessionRequest {
  /** Ends the harness at once, with every process that it started. */
  signal?: AbortSignal;
}

/** One harness process that takes many prompts. It pauses while its events go unread. */
export interface Session extends AsyncDisposable {
  /** Starts a turn, or adds to the one that runs. Returns the id that its `disposition` will have. */
  send(text: string, id?: string): string;
  /** Answers the question with which the last turn ended. Returns an id, as `send` does. */
  answer(text: string, id?: string): string;
  /** Stops the turn that runs, if one does. The session goes on. */
  interrupt(): void;
  /** Lets the running turn finish, and then ends the harness. */
  close(): void;
  /** The events that have not been read yet, up to `closed`. Leaving the loop loses none. */
  events(): AsyncGenerator<SessionEvent>;
  /** The same, but only up to the end of a turn, or to a prompt that was rejected. */
  turn(): AsyncGenerator<SessionEvent>;
}

function startSession(plan: Plan, signal?: AbortSignal): Session {
  const connection = new Connection<SessionEvent>(plan);
  const reader = connection.events.getReader();
  const stop = (): void =>
    connection.abort({ reason: "stopped", message: "The session was told to stop." });
  signal?.addEventListener("abort", stop);
  reader.closed.finally(() => signal?.removeEventListener("abort", stop)).catch(() => {});
  let isInTurn = false;
  let isOver = false;

  const prompting = (op: Prompting["op"]): Session["send"] => (text, id = newId()) => {
    const flaw = isOver ? "the session has ended" : flawIn(id, text);
    if (flaw) throw refuse("invalid-option-value", `Nothing was sent: ${flaw}.`);
    connection.order({ op, id, text });
    return id;
  };

  async function* events(): AsyncGenerator<SessionEvent> {
    for (let read; !(read = await reader.read()).done;) {
      const { kind } = read.value;
      if (kind === "turn" || kind === "done") isInTurn = kind === "turn";
      isOver ||= kind === "closed";
      yield read.value;
    }
  }

  return {
    send: prompting("send"),
    answer: prompting("answer"),
    interrupt: () => connection.order({ op: "interrupt" }),
    close: () => connection.order({ op: "close" }),
    events,
    async *turn(): AsyncGenerator<SessionEvent> {
      for await (const event of events()) {
        yield event;
        const wasRejected = event.kind === "disposition" && event.reason !== undefined;
        if (event.kind === "done" || (wasRejected && !isInTurn)) return;
      }
    },
    async [Symbol.asyncDispose](): Promise<void> {
      connection.order({ op: "interrupt" });
      connection.order({ op: "close" });
      for await (const _ of events());
    },
  };
}

/**
 * Opens a session, or throws a `Refusal`. Disposing of it stops a running turn and closes it.
 *
 * ```ts
 * import { listSessions, openSession } from "@baton/baton";
 *
 * const [{ harness }] = await listSessions();
 * await using session = await openSession({ harness, access: "read" });
 * for (const prompt of ["Remember the word heron", "Which word was it?"]) {
 *   session.send(prompt);
 *   for await (const event of session.turn()) {
 *     if (event.kind === "message") console.log(event.text);
 *     if (event.kind === "failure") throw new Error(event.message);
 *   }
 * }
 * ```
 */
export async function openSession(options: SessionOptions): Promise<Session> {
  const plan = await previewSession(options);
  await assertFree(plan);
  options.signal?.throwIfAborted();
  return startSession(plan, options.signal);
}
