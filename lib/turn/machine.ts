/**
 * One harness process as a pure state machine: an input goes in, and effects come out. A session
 * takes orders until it is closed. A run is a session whose orders are one prompt and a close.
 */
import type { Move, Outcome } from "../harness/dialect.ts";
import type { ClearReason, Evidence, InputReason, SessionEvent } from "../harness/events.ts";
import { type JsonObject, nestsPast, parseObject } from "../system/json.ts";
import { isBlank } from "../system/lines.ts";
import { Approvals } from "./approvals.ts";
import { Narrator } from "./narrator.ts";
import type { Order, Prompting } from "./orders.ts";
import { answerTo, withInstructions } from "./questions.ts";
import type { Effect, Input, Rules, Timer } from "./rules.ts";
import { type Abort, lateness, sessionVerdictOf, type Verdict, verdictOf } from "./verdict.ts";

export const STEP_MS = 30_000;
const STDERR_SHOWN = 4000;
const EXIT_MS = 2000;
const MAX_NESTING = 256;

const PROMPT_STATE: Partial<Record<Evidence["phase"], Evidence["prompt"]>> = {
  "turn-start": "submission-unknown",
  running: "acknowledged",
};

type Exit = Extract<Input, { type: "exit" }>;

export class Machine {
  #rules: Rules;
  #newId: () => string;
  #approvals: Approvals;
  #narrator: Narrator;
  /**
   * True if the harness confirms its settings. Its report of a turn then outranks its exit code.
   */
  #verified: boolean;
  #effects: Effect[] = [];
  #phase: Evidence["phase"] = "preflight";
  #isReady = false;

  /** The orders that wait for the harness to be ready, or to acknowledge the one before. */
  #orders: Order[] = [];
  #unacknowledged: Prompting | undefined;

  /** How the turn of a run ended. */
  #outcome: Outcome | undefined;
  #abort: Abort | undefined;
  #isClosing = false;
  /** The turn is being interrupted. Orders wait, because a prompt would be lost with that turn. */
  #isStopping = false;
  /** The work has ended or been aborted, and only the child's exit is awaited. */
  #isEnding = false;
  #isDone = false;

  constructor(rules: Rules, newId: () => string) {
    const { prompt, input, dialect } = rules;
    this.#rules = rules;
    this.#newId = newId;
    this.#approvals = new Approvals(newId);
    this.#narrator = new Narrator(rules, (event) => this.#effects.push({ type: "emit", event }));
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

  /** How much of the end of stderr to keep, so that a quoted prompt is whole and can be removed. */
  get stderrNeeded(): number {
    return STDERR_SHOWN + this.#narrator.quotes.longest;
  }

  step(input: Input): Effect[] {
    if (this.#isDone) return [];
    const waited = this.#approvals.waiting;
    const wasBusy = this.#isBusy;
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

  get #isSession(): boolean {
    return this.#narrator.isSession;
  }

  /** Whether the harness has work, so that its silence counts. */
  get #isBusy(): boolean {
    if (!this.#isSession) return this.#phase === "running";
    return this.#narrator.isInTurn || !!this.#unacknowledged || !!this.#rules.dialect.owesTurn?.();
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
        if (input.timer === "exit") return void this.#effects.push({ type: "stop" });
        return this.#end(lateness(input.timer, this.#rules, this.#phase));
      case "abort":
        return this.#end(input.abort);
      case "exit":
        return this.#exit(input);
    }
  }

  #start(): void {
    const { dialect, input, timeoutMs, stepMs } = this.#rules;
    if (!this.#isSession) this.#narrator.open();
    this.#timer("total", timeoutMs);
    this.#phase = dialect.open ? "initialize" : "running";
    if (input !== undefined) {
      this.#effects.push({ type: "write", text: input }, { type: "close-input" });
    }
    if (dialect.open) this.#timer("step", stepMs);
    this.#moves(dialect.open?.());
  }

  /** Carries out the orders in turn, up to one that has to wait. */
  #followOrders(): void {
    const { dialect } = this.#rules;
    while (!this.#unacknowledged && (this.#isReady || this.#isEnding)) {
      const [order] = this.#orders;
      // An interrupt that comes just before a turn begins is meant for that turn, so it waits.
      const isEarly = order?.op === "interrupt" && !this.#narrator.isInTurn && this.#isBusy;
      const mustWait = (isEarly || this.#isStopping) && !this.#isEnding;
      if (!order || mustWait) break;
      this.#orders.shift();
      if ("text" in order) this.#submit(order);
      else if (order.op === "close") this.#isClosing = true;
      else if (this.#narrator.isInTurn && !this.#isEnding) {
        this.#isStopping = true;
        this.#moves(dialect.interrupt?.());
      }
    }
    if (this.#isClosing && !this.#isBusy && !this.#isEnding) this.#leave();
  }

  #submit(order: Prompting): void {
    const { dialect, questions, stepMs } = this.#rules;
    const { question } = this.#narrator;
    if (this.#isClosing || this.#isEnding) return this.#narrator.dispose(order.id, "closed");
    if (order.op === "answer" && !question) {
      return this.#narrator.dispose(order.id, "no-open-question");
    }
    const ticket = this.#newId();
    this.#narrator.submitting(ticket, order.id, order.text);
    this.#unacknowledged = order;
    this.#phase = "turn-start";
    // A session has no deadline here, since its harness may first compact the history.
    if (!this.#isSession) this.#timer("step", stepMs);
    const text = order.op === "answer" && question
      ? answerTo(question, order.text)
      : withInstructions(questions, order.text);
    // A harness may silently drop a line that has an unpaired surrogate.
    this.#moves(dialect.submit?.(text.toWellFormed(), ticket));
  }

  /** Reports the last prompt as started or, with a `reason`, as rejected. */
  #settle(reason?: InputReason): void {
    if (this.#unacknowledged) this.#narrator.dispose(this.#unacknowledged.id, reason);
    this.#unacknowledged = undefined;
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
        return this.#narrator.pass(move.event);
      case "identity":
        return this.#identify(move.sessionId);
      case "opening":
        this.#phase = "resume";
        return this.#timer("step", this.#rules.stepMs);
      case "ready":
        return this.#ready();
      case "taken":
        this.#phase = "running";
        this.#timer("step", 0);
        return this.#settle();
      case "rejected":
        if (!this.#isSession) return this.#end({ ...move, reason: "native-protocol-failed" });
        this.#emit({ kind: "error", message: move.message });
        return this.#settle("native-rejected");
      case "begin":
        if (this.#isReady) this.#narrator.beginTurn(move.ticket);
        return;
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

  #identify(sessionId: string): void {
    const { harness, resume, handle } = this.#rules;
    const asked = resume?.id === sessionId;
    if (resume && !asked) {
      const message = `${harness} opened session ${sessionId} in place of ${resume.id}.`;
      if (this.#verified) return this.#end({ reason: "native-settings-mismatch", message });
      this.#emit({ kind: "error", message });
    }
    const isCallers = handle === sessionId || (asked && !this.#verified && !resume.last);
    this.#narrator.identify(sessionId, isCallers);
  }

  #ready(): void {
    this.#isReady = true;
    if (this.#rules.input !== undefined) this.#phase = "turn-start";
    if (!this.#isSession) return;
    this.#timer("step", 0);
    this.#narrator.open();
  }

  /** A run's turn is reported only with the exit of its process. */
  #endTurn(outcome: Outcome): void {
    if (!this.#isSession) {
      this.#outcome = outcome;
      if (this.#verified) this.#leave();
    } else if (this.#narrator.isInTurn) {
      const { harness } = this.#rules;
      this.#isStopping = false;
      this.#narrator.endTurn(
        verdictOf({ harness, outcome, verified: true, promptSent: true, code: null, stderr: "" }),
      );
    }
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

  /** Stops the harness. It does nothing once the work is ending, so the first cause is kept. */
  #end(abort: Abort): void {
    if (this.#isEnding) return;
    this.#abort = abort;
    this.#wrapUp(abort.reason === "approval-channel-lost" ? "channel-failed" : "process-ended");
    this.#effects.push({ type: "stop" });
  }

  #wrapUp(reason: ClearReason): void {
    this.#isEnding = true;
    this.#clear(reason);
    this.#settle("write-failed");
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
      stderr: this.#narrator.quotes.removedFrom(stderr).slice(-STDERR_SHOWN),
    };
    if (this.#isSession) this.#narrator.close(sessionVerdictOf(ending, hasFinished, this.#isReady));
    else this.#narrator.endTurn(this.#withEvidence(verdictOf(ending)));
    this.#isDone = true;
  }

  #withEvidence(verdict: Verdict): Verdict {
    const { failure, reason } = verdict;
    if (!this.#verified || !failure || !reason) return verdict;
    let process: Evidence["process"] = "started";
    if (reason === "spawn-failed") process = "not-started";
    else if (this.#phase === "preflight") process = "not-attempted";
    const nativeApproval = { phase: this.#phase, process, prompt: this.prompt, reason } as const;
    return { ...verdict, failure: { ...failure, nativeApproval } };
  }

  #emit(event: SessionEvent): void {
    this.#narrator.emit(event);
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
