/** Emits the events of a run or a session, and frames each of a session's turns. Pure. */
import type { Failure, InputReason, Question, SessionEvent } from "../harness/events.ts";
import { VERSION } from "../system/version.ts";
import { questionIn } from "./questions.ts";
import { Quotes } from "./quotes.ts";
import type { Rules } from "./rules.ts";
import { MALFORMED, type Verdict } from "./verdict.ts";

/** The most prompts to remember while they may still open a turn. */
const MAX_TICKETS = 1024;

export class Narrator {
  readonly quotes: Quotes;
  /** False for a run, which has one turn and no `session`, `turn` or `closed` event. */
  readonly isSession: boolean;
  isInTurn = false;
  /** The question with which the last turn ended, until a prompt follows. */
  question: Question | undefined;
  #rules: Rules;
  #out: (event: SessionEvent) => void;
  #isOpen = false;
  #sessionId: string | undefined;
  /** The `identity` event of a session, held back until a turn begins. */
  #identity: SessionEvent | undefined;
  /** The caller's id for each prompt, by its ticket. */
  #ids = new Map<string, string>();
  #turns = 0;
  #lastMessage = "";

  constructor(rules: Rules, out: (event: SessionEvent) => void) {
    this.#rules = rules;
    this.#out = out;
    this.isSession = rules.prompt === undefined;
    this.quotes = new Quotes(rules.hidden);
    this.quotes.add(rules.prompt ?? "");
  }

  emit(event: SessionEvent): void {
    const mayQuote = event.kind === "error" || event.kind === "warning";
    this.#out(mayQuote ? { ...event, message: this.quotes.removedFrom(event.message) } : event);
  }

  /**
   * Passes on an event from the harness. Between turns, a session passes only warnings and errors.
   */
  pass(event: SessionEvent): void {
    if (event.kind === "message") this.#lastMessage = event.text;
    const isProblem = event.kind === "warning" || event.kind === "error";
    if (!this.isSession || this.isInTurn || (isProblem && this.#isOpen)) this.emit(event);
  }

  identify(sessionId: string, isCallers: boolean): void {
    if (sessionId === this.#sessionId) return;
    const { resume, capabilities } = this.#rules;
    this.#sessionId = sessionId;
    const identity = {
      kind: "identity",
      sessionId,
      authority: isCallers ? "caller-assigned" : "harness-minted",
      capabilities,
      ...(resume?.last && { resumeLast: true as const }),
    } as const;
    if (this.isSession && !this.isInTurn) this.#identity = identity;
    else this.emit(identity);
  }

  /** A run opens as its process starts, and a session once it can take a prompt. */
  open(): void {
    const { harness, questions, resume, notice } = this.#rules;
    const origin = resume ? "resumed" : "fresh";
    this.#isOpen = true;
    if (this.isSession) {
      this.emit({
        kind: "session",
        sessionId: this.#handle,
        harness,
        hcn: VERSION,
        questions,
        origin,
      });
    }
    if (notice) this.emit({ kind: "warning", message: notice });
  }

  /** Call it before a prompt goes to the harness. */
  submitting(ticket: string, id: string, text: string): void {
    this.quotes.add(text);
    this.#ids.set(ticket, id);
    const [oldest] = this.#ids.keys();
    if (this.#ids.size > MAX_TICKETS) this.#ids.delete(oldest);
  }

  /** Reports a prompt as started or, with a `reason`, as rejected. */
  dispose(id: string, reason?: InputReason): void {
    if (!reason) this.question = undefined;
    if (!this.isSession) return;
    const disposition = reason ? "rejected" : "started";
    this.emit({ kind: "disposition", id, disposition, ...(reason && { reason }) });
  }

  beginTurn(ticket = ""): void {
    const id = this.#ids.get(ticket);
    this.#ids.delete(ticket);
    if (this.isInTurn) return;
    this.isInTurn = true;
    this.#lastMessage = "";
    if (!this.isSession) return;
    this.emit({ kind: "turn", turnId: `${this.#handle}:turn-${++this.#turns}`, id });
    if (this.#identity) this.emit(this.#identity);
    this.#identity = undefined;
  }

  /** Emits the turn's question or failure, if it has one, and then `done`. */
  endTurn(verdict: Verdict): void {
    const mode = this.#rules.questions;
    const found = mode === "ask" && verdict.cause === "clean"
      ? questionIn(this.#lastMessage)
      : undefined;
    const question = found === "malformed" ? undefined : found;
    const { cause, exitCode, failure } = this.#shown(
      found === "malformed" ? { ...verdict, ...MALFORMED } : verdict,
    );
    let detection: "none" | "block" | "malformed" = "none";
    if (found === "malformed") detection = "malformed";
    if (question) {
      detection = "block";
      this.question = question;
      this.emit(question);
    }
    if (failure) this.#announce(failure);
    this.emit({
      kind: "done",
      exitCode,
      cause: question ? "awaiting-input" : cause,
      ...(failure && { failure }),
      escalation: { mode, detection },
    });
    this.isInTurn = false;
  }

  /** Emits a session's last events. A turn that is still running ends with the same verdict. */
  close(verdict: Verdict): void {
    const { cause, exitCode, failure } = this.#shown(verdict);
    if (this.isInTurn) this.endTurn(verdict);
    else if (failure) this.#announce(failure);
    this.emit({ kind: "closed", exitCode, cause, ...(failure && { failure }) });
  }

  get #handle(): string {
    return this.#rules.handle ?? this.#sessionId ?? "";
  }

  #shown({ failure, ...rest }: Verdict): Verdict {
    return {
      ...rest,
      failure: failure && { ...failure, message: this.quotes.removedFrom(failure.message) },
    };
  }

  #announce(failure: Failure): void {
    if (failure.code) this.emit({ kind: "limit", code: failure.code, message: failure.message });
    this.emit({ kind: "failure", ...failure });
  }
}
