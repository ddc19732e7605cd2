/** One response as a pure state machine: an input goes in, and effects come out. */
import type { Dialect, Move, Outcome } from "../harness/dialect.ts";
import type { Capabilities, ClearReason, Evidence, TurnEvent } from "../harness/events.ts";
import { withoutHidden } from "../harness/redact.ts";
import { type JsonObject, nestsPast, parseObject } from "../system/json.ts";
import { isBlank } from "../system/lines.ts";
import { Approvals } from "./approvals.ts";
import { NO_ESCALATION } from "./failure.ts";
import { type Abort, verdictOf } from "./verdict.ts";

export type Timer = "step" | "idle" | "total" | "exit";

export type Input =
  | { type: "started" }
  | { type: "line"; line: Uint8Array }
  /** `decision` is undefined for a line that is no JSON object. */
  | { type: "decision"; decision: JsonObject | undefined }
  | { type: "timer"; timer: Timer }
  | { type: "abort"; abort: Abort }
  | { type: "exit"; code: number | null; stderr: string; survivors: number[] };

export type Effect =
  | { type: "emit"; event: TurnEvent }
  /** `receipt` is emitted only if the write succeeds. */
  | { type: "write"; text: string; receipt?: TurnEvent }
  | { type: "close-input" }
  /** Sets a timer afresh, or clears it if `ms` is 0. */
  | { type: "timer"; timer: Timer; ms: number }
  | { type: "stop" };

export interface Rules {
  harness: string;
  dialect: Dialect;
  capabilities: Capabilities;
  /** Kept out of error text. */
  prompt: string;
  /** The launch options that may hold a secret. Also kept out of error text. */
  hidden?: readonly string[];
  /** All of stdin, for a dialect that holds no conversation. */
  input?: string;
  /** The session that was asked for. */
  resume?: { id: string; last: boolean };
  /** A warning to open the response with. */
  notice?: string;
  /** Put requests to the caller. Otherwise they are declined. */
  relay: boolean;
  /** 0 is no limit. */
  timeoutMs: number;
  inactivityMs: number;
  /** The deadline of each step before the turn runs. */
  stepMs: number;
}

export const STEP_MS = 30_000;
export const STDERR_SHOWN = 4000;
const EXIT_MS = 2000;
const MAX_NESTING = 256;

const PROMPT_STATE: Partial<Record<Evidence["phase"], Evidence["prompt"]>> = {
  "turn-start": "submission-unknown",
  running: "acknowledged",
};

export class TurnMachine {
  #rules: Rules;
  #approvals: Approvals;
  #verified: boolean;
  #effects: Effect[] = [];
  #phase: Evidence["phase"] = "preflight";
  #sessionId: string | undefined;
  #outcome: Outcome | undefined;
  #abort: Abort | undefined;
  /** The response is over, and only the child's exit is awaited. */
  #ending = false;
  #done = false;

  constructor(rules: Rules, newId: () => string) {
    this.#rules = rules;
    this.#approvals = new Approvals(newId);
    this.#verified = rules.dialect.open !== undefined;
  }

  get prompt(): Evidence["prompt"] {
    return PROMPT_STATE[this.#phase] ?? "not-submitted";
  }

  /** Whether the harness has said how the turn ended. */
  get hasOutcome(): boolean {
    return this.#outcome !== undefined;
  }

  step(input: Input): Effect[] {
    if (this.#done) return [];
    const waited = this.#approvals.waiting;
    this.#take(input);
    const active = input.type === "line" || input.type === "started" ||
      waited !== this.#approvals.waiting;
    if (active && !this.#ending && this.#phase === "running") {
      this.#timer("idle", this.#approvals.waiting ? 0 : this.#rules.inactivityMs);
    }
    return this.#effects.splice(0);
  }

  #take(input: Input): void {
    switch (input.type) {
      case "started":
        return this.#start();
      case "line":
        return this.#line(input.line);
      case "decision":
        return this.#decide(input.decision);
      case "timer":
        return this.#expire(input.timer);
      case "abort":
        return this.#end(input.abort);
      case "exit":
        return this.#exit(input);
    }
  }

  #start(): void {
    const { dialect, input = "", notice, timeoutMs, stepMs } = this.#rules;
    if (notice) this.#emit({ kind: "warning", message: notice });
    this.#timer("total", timeoutMs);
    this.#phase = dialect.open ? "initialize" : "running";
    if (!dialect.open) {
      return void this.#effects.push({ type: "write", text: input }, { type: "close-input" });
    }
    this.#timer("step", stepMs);
    dialect.open().forEach((move) => this.#move(move));
  }

  #line(line: Uint8Array): void {
    if (this.#abort || isBlank(line)) return;
    const message = parseObject(line);
    if (message && !nestsPast(message, MAX_NESTING)) {
      this.#rules.dialect.read(message).forEach((move) => this.#move(move));
    } else if (this.#verified || message) {
      const flaw = message ? `nests more than ${MAX_NESTING} levels deep` : "is not a JSON object";
      this.#end({
        reason: "native-protocol-failed",
        message: `${this.#rules.harness} wrote a line that ${flaw}.`,
      });
    }
  }

  #move(move: Move): void {
    if (this.#abort || (this.#ending && move.type !== "emit")) return;
    switch (move.type) {
      case "send":
        return this.#write(move.message);
      case "emit":
        return this.#emit(move.event);
      case "identity":
        return this.#identify(move.sessionId);
      case "phase":
        this.#phase = move.phase;
        return this.#timer("step", move.phase === "running" ? 0 : this.#rules.stepMs);
      case "ask":
        return this.#ask(move);
      case "resolved":
        return this.#clear("native-resolved", move.key);
      case "abort":
        return this.#end(move);
      case "end":
        this.#outcome = move.outcome;
        if (!this.#verified) return;
        this.#wrapUp("turn-ended");
        this.#effects.push({ type: "close-input" });
        return this.#timer("exit", EXIT_MS);
    }
  }

  #identify(sessionId: string): void {
    if (sessionId === this.#sessionId) return;
    this.#sessionId = sessionId;
    const { resume } = this.#rules;
    const asked = resume?.id === sessionId;
    if (resume && !asked) {
      const message =
        `${this.#rules.harness} opened session ${sessionId} in place of ${resume.id}.`;
      if (this.#verified) return this.#end({ reason: "native-settings-mismatch", message });
      this.#emit({ kind: "error", message });
    }
    const authority = asked && !this.#verified && !resume.last
      ? "caller-assigned"
      : "harness-minted";
    this.#emit({
      kind: "identity",
      sessionId,
      authority,
      capabilities: this.#rules.capabilities,
      ...(resume?.last && { resumeLast: true }),
    });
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

  #expire(timer: Timer): void {
    const { harness, timeoutMs, inactivityMs, stepMs } = this.#rules;
    if (timer === "exit") return void this.#effects.push({ type: "stop" });
    this.#end(
      ({
        total: {
          reason: "timeout",
          message: `The response took longer than --timeout ${timeoutMs / 1000}.`,
        },
        idle: {
          reason: "inactivity",
          message: `${harness} was silent for ${
            inactivityMs / 1000
          } s. Raise --inactivity-timeout if that is normal.`,
        },
        step: {
          reason: "native-protocol-timeout",
          message: `${harness} did not finish ${this.#phase} within ${stepMs / 1000} s.`,
        },
      } as const)[timer],
    );
  }

  /**
   * Ends the response. Only the first cause is kept, and a turn that has already ended keeps its
   * own outcome.
   */
  #end(abort: Abort): void {
    if (this.#ending) return;
    this.#abort = abort;
    this.#wrapUp(abort.reason === "approval-channel-lost" ? "channel-failed" : "process-ended");
    this.#effects.push({ type: "stop" });
  }

  #wrapUp(reason: ClearReason): void {
    this.#ending = true;
    this.#clear(reason);
    for (const timer of ["step", "idle", "total", "exit"] as const) this.#timer(timer, 0);
  }

  #exit({ code, stderr, survivors }: Extract<Input, { type: "exit" }>): void {
    this.#wrapUp("process-ended");
    if (survivors.length > 0) {
      this.#emit({
        kind: "warning",
        message: `Processes that the response started are still running: ${survivors.join(", ")}.`,
      });
    }
    const verdict = verdictOf({
      harness: this.#rules.harness,
      abort: this.#abort,
      outcome: this.#outcome,
      verified: this.#verified,
      promptSent: this.prompt !== "not-submitted",
      refusal: this.#rules.dialect.refusedToStart?.(stderr),
      code,
      stderr: this.#safeToShow(stderr).slice(-STDERR_SHOWN),
    });
    const { cause, exitCode, failure, reason } = verdict;
    if (failure) {
      failure.message = this.#safeToShow(failure.message);
      const process = reason === "spawn-failed"
        ? "not-started"
        : this.#phase === "preflight"
        ? "not-attempted"
        : "started";
      if (this.#verified && reason) {
        failure.nativeApproval = { phase: this.#phase, process, prompt: this.prompt, reason };
      }
      if (failure.code) this.#emit({ kind: "limit", code: failure.code, message: failure.message });
      this.#emit({ kind: "failure", ...failure });
    }
    this.#emit({
      kind: "done",
      exitCode,
      cause,
      ...(failure && { failure }),
      escalation: NO_ESCALATION,
    });
    this.#done = true;
  }

  /**
   * Takes the prompt and secret options out of an error's text, where harnesses and providers
   * quote them. A very short prompt is left, as it could be any word.
   */
  #safeToShow(text: string): string {
    const prompt = this.#rules.prompt.trim();
    const quotes = prompt.length < 8 ? [] : [prompt, JSON.stringify(prompt).slice(1, -1)];
    const rest = quotes.reduce((rest, quote) => rest.replaceAll(quote, "[prompt]"), text);
    return withoutHidden(rest, this.#rules.hidden ?? []);
  }

  #emit(event: TurnEvent): void {
    const quotes = event.kind === "error" || event.kind === "warning";
    this.#effects.push({
      type: "emit",
      event: quotes ? { ...event, message: this.#safeToShow(event.message) } : event,
    });
  }

  #clear(reason: ClearReason, key?: string): void {
    this.#approvals.clear(reason, key).forEach((event) => this.#emit(event));
  }

  #write(message: JsonObject, receipt?: TurnEvent): void {
    this.#effects.push({ type: "write", text: JSON.stringify(message) + "\n", receipt });
  }

  #timer(timer: Timer, ms: number): void {
    this.#effects.push({ type: "timer", timer, ms });
  }
}
