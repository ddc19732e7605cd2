/**
 * One harness process as a pure state machine: an input goes in, and effects come out. A session
 * takes orders until it is closed. A run is a session whose orders are one prompt and a close.
 */
import type { Move, Outcome } from "../harness/dialect.ts";
import type {
  ClearReason,
  Done,
  Evidence,
  InputReason,
  Question,
  SessionEvent,
} from "../harness/events.ts";
import { type JsonObject, nestsPast, parseObject } from "../system/json.ts";
import { isBlank } from "../system/lines.ts";
import { VERSION } from "../system/version.ts";
import { Approvals } from "./approvals.ts";
import type { Order, Prompting } from "./orders.ts";
import { answerTo, questionIn, withInstructions } from "./questions.ts";
import { Quotes } from "./quotes.ts";
import type { Effect, Input, Rules, Timer } from "./rules.ts";
import {
  type Abort,
  lateness,
  MALFORMED,
  sessionVerdictOf,
  type Verdict,
  verdictOf,
} from "./verdict.ts";

export const STEP_MS = 30_000;
const STDERR_SHOWN = 4000;
const EXIT_MS = 2000;
const MAX_NESTING = 256;
/** The most prompts that one turn is expected to gather, of which any may open the next. */
const MAX_TICKETS = 1024;

const PROMPT_STATE: Partial<Record<Evidence["phase"], Evidence["prompt"]>> = {
  "turn-start": "submission-unknown",
  running: "acknowledged",
};

type Exit = Extract<Input, { type: "exit" }>;

export class Machine {
  #rules: Rules;
  #newId: () => string;
  #approvals: Approvals;
  #quotes: Quotes;
  #isSession: boolean;
  /** The harness confirms its settings and says how a turn ends, so its word counts over its exit code. */
  #verified: boolean;
  #effects: Effect[] = [];
  #phase: Evidence["phase"] = "preflight";
  #isReady = false;
  #sessionId: string | undefined;
  /** A session's identity waits for its first turn. */
  #identity: SessionEvent | undefined;

  /** The orders that wait for the harness to be ready, or to acknowledge the one before. */
  #orders: Order[] = [];
  #unacknowledged: Prompting | undefined;
  /** The caller's id for each prompt, by its ticket. */
  #tickets = new Map<string, string>();
  #turns = 0;
  #isInTurn = false;
  #lastMessage = "";
  #question: Question | undefined;

  /** How the turn of a run ended. */
  #outcome: Outcome | undefined;
  #abort: Abort | undefined;
  #isClosing = false;
  /** It is all over, and only the child's exit is awaited. */
  #isEnding = false;
  #isDone = false;

  constructor(rules: Rules, newId: () => string) {
    const { prompt, input, dialect, hidden } = rules;
    this.#rules = rules;
    this.#newId = newId;
    this.#approvals = new Approvals(newId);
    this.#quotes = new Quotes(hidden);
    this.#quotes.add(prompt ?? "");
    this.#isSession = prompt === undefined;
    this.#verified = dialect.open !== undefined;
    if (prompt !== undefined && input === undefined) {
      this.#orders.push({ op: "send", id: "", text: prompt });
    }
  }

  get prompt(): Evidence["prompt"] {
    return PROMPT_STATE[this.#phase] ?? "not-submitted";
  }

  /** Whether the harness did all that it was asked to. */
  get hasFinished(): boolean {
    return this.#isSession ? this.#isEnding && !this.#abort : this.#outcome !== undefined;
  }

  /** How many orders wait. */
  get backlog(): number {
    return this.#orders.length;
  }

  /** How much of the end of stderr is needed. A quoted prompt must be whole to be taken out. */
  get stderrNeeded(): number {
    return STDERR_SHOWN + this.#quotes.longest;
  }

  step(input: Input): Effect[] {
    if (this.#isDone) return [];
    const [waited, wasBusy] = [this.#approvals.waiting, this.#isBusy];
    this.#take(input);
    this.#followOrders();
    const isNews = input.type === "line" || input.type === "started" ||
      waited !== this.#approvals.waiting || wasBusy !== this.#isBusy;
    if (isNews && !this.#isEnding && (wasBusy || this.#isBusy)) {
      const isDue = this.#isBusy && !this.#approvals.waiting;
      this.#timer("idle", isDue ? this.#rules.inactivityMs : 0);
    }
    return this.#effects.splice(0);
  }

  /** Whether the harness has work, so that its silence counts. */
  get #isBusy(): boolean {
    if (!this.#isSession) return this.#phase === "running";
    return this.#isInTurn || !!this.#unacknowledged || !!this.#rules.dialect.owesTurn?.();
  }

  #take(input: Input): void {
    switch (input.type) {
      case "started":
        return this.#start();
      case "line":
        return this.#line(input.line);
      case "order":
        return void this.#orders.push(input.order);
      case "bad-order":
        return this.#emit({ kind: "error", message: input.message });
      case "decision":
        return this.#decide(input.decision);
      case "timer":
        return input.timer === "exit"
          ? void this.#effects.push({ type: "stop" })
          : this.#end(lateness(input.timer, this.#rules, this.#phase));
      case "abort":
        return this.#end(input.abort);
      case "exit":
        return this.#exit(input);
    }
  }

  #start(): void {
    const { dialect, input, timeoutMs, stepMs } = this.#rules;
    if (!this.#isSession) this.#notify();
    this.#timer("total", timeoutMs);
    this.#phase = dialect.open ? "initialize" : "running";
    if (input !== undefined) {
      this.#effects.push({ type: "write", text: input }, { type: "close-input" });
    }
    if (dialect.open) this.#timer("step", stepMs);
    this.#moves(dialect.open?.());
  }

  #notify(): void {
    const { notice } = this.#rules;
    if (notice) this.#emit({ kind: "warning", message: notice });
  }

  /** Carries out the orders in turn, up to one that has to wait. */
  #followOrders(): void {
    const { dialect } = this.#rules;
    while (!this.#unacknowledged && (this.#isReady || this.#isEnding)) {
      const [order] = this.#orders;
      // It is meant for the turn that is about to begin.
      const isEarly = order?.op === "interrupt" && !this.#isInTurn && this.#isBusy;
      if (!order || (isEarly && !this.#isEnding)) break;
      this.#orders.shift();
      if ("text" in order) this.#submit(order);
      else if (order.op === "close") this.#isClosing = true;
      else if (this.#isInTurn && !this.#isEnding) this.#moves(dialect.interrupt?.());
    }
    if (this.#isClosing && !this.#isBusy && !this.#isEnding) this.#leave();
  }

  #submit(order: Prompting): void {
    const { dialect, questions, stepMs } = this.#rules;
    const question = this.#question;
    if (this.#isClosing || this.#isEnding) return this.#dispose(order, "closed");
    if (order.op === "answer" && !question) return this.#dispose(order, "no-open-question");
    const ticket = this.#newId();
    this.#tickets.set(ticket, order.id);
    if (this.#tickets.size > MAX_TICKETS) {
      this.#tickets.delete(this.#tickets.keys().next().value ?? "");
    }
    this.#quotes.add(order.text);
    this.#unacknowledged = order;
    this.#phase = "turn-start";
    // In a session, a harness may compact the history before it takes a prompt.
    if (!this.#isSession) this.#timer("step", stepMs);
    const text = order.op === "answer" && question
      ? answerTo(question, order.text)
      : withInstructions(questions, order.text);
    this.#moves(dialect.submit?.(text, ticket));
  }

  /** Says what became of a prompt: that it has started, unless there is a reason why not. */
  #dispose(order: Prompting | undefined, reason?: InputReason): void {
    if (order === this.#unacknowledged) this.#unacknowledged = undefined;
    if (!order || !this.#isSession) return;
    const disposition = reason ? "rejected" : "started";
    this.#emit({ kind: "disposition", id: order.id, disposition, ...(reason && { reason }) });
  }

  #line(line: Uint8Array): void {
    if (this.#abort || isBlank(line)) return;
    const message = parseObject(line);
    if (message && !nestsPast(message, MAX_NESTING)) {
      this.#moves(this.#rules.dialect.read(message));
    } else if (this.#verified || message) {
      const flaw = message ? `nests more than ${MAX_NESTING} levels deep` : "is not a JSON object";
      this.#end({
        reason: "native-protocol-failed",
        message: `${this.#rules.harness} wrote a line that ${flaw}.`,
      });
    }
  }

  #moves(moves: Move[] = []): void {
    for (const move of moves) {
      if (this.#abort) return;
      if (!this.#isEnding || ["emit", "send", "left"].includes(move.type)) this.#move(move);
    }
  }

  #move(move: Move): void {
    switch (move.type) {
      case "send":
        return this.#write(move.message);
      case "emit":
        return this.#pass(move.event);
      case "identity":
        return this.#identify(move.sessionId);
      case "opening":
        this.#phase = "resume";
        return this.#timer("step", this.#rules.stepMs);
      case "ready":
        return this.#ready();
      case "taken":
        [this.#phase, this.#question] = ["running", undefined];
        this.#timer("step", 0);
        return this.#dispose(this.#unacknowledged);
      case "rejected":
        if (!this.#isSession) return this.#end({ ...move, reason: "native-protocol-failed" });
        this.#emit({ kind: "error", message: move.message });
        return this.#dispose(this.#unacknowledged, "native-rejected");
      case "begin":
        return this.#begin(move.ticket);
      case "ask":
        return this.#ask(move);
      case "resolved":
        return this.#clear("native-resolved", move.key);
      case "abort":
        return this.#end(move);
      case "end":
        return this.#endTurn(move.outcome);
      case "left":
        return void this.#effects.push({ type: "close-input" });
    }
  }

  /** Between its turns, a session passes on only what is wrong. */
  #pass(event: SessionEvent): void {
    if (event.kind === "message") this.#lastMessage = event.text;
    const isProblem = event.kind === "warning" || event.kind === "error";
    if (!this.#isSession || this.#isInTurn || (isProblem && this.#isReady)) this.#emit(event);
  }

  #identify(sessionId: string): void {
    if (sessionId === this.#sessionId) return;
    const { harness, resume, handle, capabilities } = this.#rules;
    const asked = resume?.id === sessionId;
    if (resume && !asked) {
      const message = `${harness} opened session ${sessionId} in place of ${resume.id}.`;
      if (this.#verified) return this.#end({ reason: "native-settings-mismatch", message });
      this.#emit({ kind: "error", message });
    }
    this.#sessionId = sessionId;
    const isCallers = handle === sessionId || (asked && !this.#verified && !resume.last);
    const identity = {
      kind: "identity",
      sessionId,
      authority: isCallers ? "caller-assigned" : "harness-minted",
      capabilities,
      ...(resume?.last && { resumeLast: true as const }),
    } as const;
    if (this.#isSession && !this.#isInTurn) this.#identity = identity;
    else this.#emit(identity);
  }

  get #handle(): string {
    return this.#rules.handle ?? this.#rules.resume?.id ?? this.#sessionId ?? "";
  }

  #ready(): void {
    const { harness, questions, resume, input } = this.#rules;
    this.#isReady = true;
    if (input !== undefined) this.#phase = "turn-start";
    if (!this.#isSession) return;
    this.#timer("step", 0);
    const origin = resume ? "resumed" : "fresh";
    this.#emit({
      kind: "session",
      sessionId: this.#handle,
      harness,
      hcn: VERSION,
      questions,
      origin,
    });
    this.#notify();
  }

  #begin(ticket = ""): void {
    const id = this.#tickets.get(ticket);
    this.#tickets.delete(ticket);
    if (this.#isInTurn || !this.#isReady) return;
    [this.#isInTurn, this.#lastMessage] = [true, ""];
    if (!this.#isSession) return;
    this.#emit({ kind: "turn", turnId: `${this.#handle}:turn-${++this.#turns}`, id });
    if (this.#identity) this.#emit(this.#identity);
    this.#identity = undefined;
  }

  #endTurn(outcome: Outcome): void {
    if (!this.#isSession) {
      this.#outcome = outcome;
      if (this.#verified) this.#leave();
    } else if (this.#isInTurn) {
      this.#clear("turn-ended");
      const { harness } = this.#rules;
      this.#report(
        verdictOf({ harness, outcome, verified: true, promptSent: true, code: null, stderr: "" }),
      );
    }
  }

  /** Ends a turn for the caller: its question or its failure, and then `done`. */
  #report(verdict: Verdict): void {
    const mode = this.#rules.questions;
    const found = mode === "ask" && verdict.cause === "clean"
      ? questionIn(this.#lastMessage)
      : undefined;
    const question = found === "malformed" ? undefined : found;
    const { cause, exitCode, failure } = found === "malformed"
      ? { ...verdict, ...MALFORMED }
      : verdict;
    if (question) this.#emit(this.#question = question);
    const safe = this.#announce(failure);
    this.#emit({
      kind: "done",
      exitCode: this.#isSession && !this.#isEnding ? null : exitCode,
      cause: question ? "awaiting-input" : cause,
      ...(safe && { failure: safe }),
      escalation: { mode, detection: question ? "block" : found ? "malformed" : "none" },
    });
    this.#isInTurn = false;
  }

  /** Emits a failure, and returns it as it was shown. */
  #announce(failure: Done["failure"]): Done["failure"] {
    if (!failure) return undefined;
    const safe = { ...failure, message: this.#quotes.removedFrom(failure.message) };
    if (safe.code) this.#emit({ kind: "limit", code: safe.code, message: safe.message });
    this.#emit({ kind: "failure", ...safe });
    return safe;
  }

  #ask({ key, request, decline }: Extract<Move, { type: "ask" }>): void {
    const { harness, relay, resume } = this.#rules;
    if (!relay) {
      this.#write(decline);
      const what = typeof request === "string" ? request : `a ${request.category} request`;
      return this.#emit({
        kind: "warning",
        message: `Declined ${what}: this run has nobody to ask.`,
      });
    }
    const opened = typeof request === "string"
      ? request
      : this.#approvals.open(key, resume?.id ?? "", request);
    if (typeof opened !== "string") return this.#emit(opened);
    this.#end({
      reason: "unsupported-native-interaction",
      message:
        `${harness} sent ${opened}, which cannot be relayed. It was not answered. Resume in the terminal to go on.`,
    });
  }

  #decide(decision: JsonObject | undefined): void {
    const decided = this.#approvals.decide(decision);
    if (!decided) {
      return this.#end({
        reason: "approval-channel-lost",
        message: "Too many decisions were sent to one process.",
      });
    }
    if (decided.answer) this.#write(decided.answer, decided.disposition);
    else this.#emit(decided.disposition);
  }

  /** Lets the harness exit by itself. */
  #leave(): void {
    this.#wrapUp("turn-ended");
    this.#moves(this.#rules.dialect.leave?.() ?? [{ type: "left" }]);
    this.#timer("exit", EXIT_MS);
  }

  /** Stops the harness. Only the first cause is kept, and what has already ended keeps its outcome. */
  #end(abort: Abort): void {
    if (this.#isEnding) return;
    this.#abort = abort;
    this.#wrapUp(abort.reason === "approval-channel-lost" ? "channel-failed" : "process-ended");
    this.#effects.push({ type: "stop" });
  }

  #wrapUp(reason: ClearReason): void {
    this.#isEnding = true;
    this.#clear(reason);
    this.#dispose(this.#unacknowledged, "write-failed");
    for (const timer of ["step", "idle", "total", "exit"] as const) this.#timer(timer, 0);
  }

  #exit({ code, stderr, survivors }: Exit): void {
    const { harness, dialect, input } = this.#rules;
    const { hasFinished } = this;
    this.#wrapUp("process-ended");
    this.#followOrders();
    if (survivors.length > 0) {
      this.#emit({
        kind: "warning",
        message: `Processes that the response started are still running: ${survivors.join(", ")}.`,
      });
    }
    const ending = {
      harness,
      abort: this.#abort,
      outcome: this.#outcome,
      verified: this.#verified,
      promptSent: this.prompt !== "not-submitted" || input !== undefined,
      refusal: dialect.refusedToStart?.(stderr),
      code,
      stderr: this.#quotes.removedFrom(stderr).slice(-STDERR_SHOWN),
    };
    if (this.#isSession) this.#close(sessionVerdictOf(ending, hasFinished, this.#isReady));
    else this.#report(this.#withEvidence(verdictOf(ending)));
    this.#isDone = true;
  }

  #close(verdict: Verdict): void {
    const { cause, exitCode, failure } = verdict;
    const shown = failure && { ...failure, message: this.#quotes.removedFrom(failure.message) };
    if (this.#isInTurn) this.#report(verdict);
    else this.#announce(failure);
    this.#emit({ kind: "closed", exitCode, cause, ...(shown && { failure: shown }) });
  }

  #withEvidence(verdict: Verdict): Verdict {
    const { failure, reason } = verdict;
    if (!this.#verified || !failure || !reason) return verdict;
    const process = reason === "spawn-failed"
      ? "not-started"
      : this.#phase === "preflight"
      ? "not-attempted"
      : "started";
    const nativeApproval = { phase: this.#phase, process, prompt: this.prompt, reason } as const;
    return { ...verdict, failure: { ...failure, nativeApproval } };
  }

  #emit(event: SessionEvent): void {
    const mayQuote = event.kind === "error" || event.kind === "warning";
    this.#effects.push({
      type: "emit",
      event: mayQuote ? { ...event, message: this.#quotes.removedFrom(event.message) } : event,
    });
  }

  #clear(reason: ClearReason, key?: string): void {
    this.#approvals.clear(reason, key).forEach((event) => this.#emit(event));
  }

  #write(message: JsonObject, receipt?: SessionEvent): void {
    this.#effects.push({ type: "write", text: JSON.stringify(message) + "\n", receipt });
  }

  #timer(timer: Timer, ms: number): void {
    this.#effects.push({ type: "timer", timer, ms });
  }
}
