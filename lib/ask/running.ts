/** `hcom ask` of an agent whose UI runs: its launcher delivers the prompt, and the session has the answer. */
import { deliveryOf, type PendingApproval, pendingApprovals } from "../agent/approvals.ts";
import { lastOutcome } from "../agent/events.ts";
import { observe } from "../agent/liveness.ts";
import { instanceByProcess, recordOf } from "../agent/lookup.ts";
import type { Instance } from "../agent/model.ts";
import { capabilitiesOf } from "../harness/capabilities.ts";
import type { Conversation } from "../harness/conversation.ts";
import type { Evidence, TurnEvent } from "../harness/events.ts";
import { forgetMessages, Mailbox } from "../mail/mailbox.ts";
import { type Mail, NEEDS_PERSON, OBSTACLES } from "../mail/model.ts";
import { Trail } from "../mail/trail.ts";
import type { Store } from "../system/store.ts";
import { NO_ESCALATION } from "../turn/failure.ts";
import { INACTIVITY_SECONDS } from "../turn/plan.ts";
import { type Abort, verdictOf } from "../turn/verdict.ts";
import type { Question } from "./ask.ts";
import { Reply, TURN_START_MS } from "./reply.ts";

/** How often the session is read while a turn runs. Its end is noticed at once. */
const READ_MS = 100;

const PROMPT_STATES: Partial<Record<Mail["state"], Evidence["prompt"]>> = {
  delivered: "acknowledged",
  sending: "submission-unknown",
  unknown: "submission-unknown",
};

const OVERTAKEN: Abort = {
  reason: "stopped",
  message:
    "The turn was interrupted by a prompt in the UI, so its answer is not to this prompt alone.",
};

export class RunningAsk {
  readonly instance: Instance;
  #store: Store;
  #box: Mailbox;
  #message: number;
  #question: Question;
  #conversation: Conversation;
  #trail: { ticket: string; trail: Trail; takesAny?: true } | undefined;
  #reply = new Reply();
  #abort: Abort | undefined;
  #requests = new Map<string, PendingApproval>();
  #notice: string | undefined;
  #isIdentified = false;
  #hasAnswer = false;
  #deliveredAt: number | undefined;
  #startedAt = performance.now();
  #heardAt = performance.now();

  /** `message` is the stored prompt. */
  constructor(
    store: Store,
    instance: Instance,
    message: number,
    question: Question,
    conversation: Conversation,
  ) {
    this.#store = store;
    this.instance = instance;
    this.#box = new Mailbox(store, instance.principal);
    this.#message = message;
    this.#question = question;
    this.#conversation = conversation;
  }

  /** Stops waiting. A prompt that has not gone in is taken back, and a turn that runs is the UI's. */
  abort(abort: Abort): void {
    this.#abort ??= abort;
  }

  async *events(): AsyncGenerator<TurnEvent> {
    while (!this.#reply.outcome && !this.#abort) {
      yield* await this.#store.until(() => {
        const events = this.#look();
        return (events.length > 0 || this.#reply.outcome || this.#abort) && events;
      }, { every: READ_MS }) ?? [];
    }
    yield* this.#approvals([]);
    yield* this.#ending();
  }

  [Symbol.dispose](): void {
    this.#store.transaction(() => {
      // A prompt that is being delivered stays, so that the launcher can record what became of it.
      if (this.#box.find(this.#message)?.state !== "sending") {
        forgetMessages(this.#store, [this.#message]);
      }
    });
  }

  #look(): TurnEvent[] {
    const mail = this.#box.find(this.#message);
    const row = instanceByProcess(this.#store, this.instance.processId);
    const isGone = !row || observe([row])[0].liveness !== "live";
    const events = this.#read(mail);
    this.#hasAnswer ||= events.some(({ kind }) => kind === "message");
    if (mail?.state === "delivered") this.#deliveredAt ??= Date.now();
    const isIn = this.#isIdentified || mail?.state === "delivered";
    if (isIn && row) events.push(...this.#approvals(pendingApprovals(this.#store, row.processId)));
    if (!isIn && row) events.push(...this.#explain(row));
    if (events.length > 0 || row?.activity?.state === "waiting" || !isIn) {
      this.#heardAt = performance.now();
    }
    if (!this.#reply.outcome) this.#checkEnd(mail, isGone ? undefined : row);
    return events;
  }

  #read(mail: Mail | undefined): TurnEvent[] {
    const agent = recordOf(this.#store, this.instance.principal);
    if (!mail?.attempt || !agent || mail.state === "waiting") return [];
    const { attempt } = mail;
    if (this.#trail?.ticket !== attempt.ticket) {
      this.#trail = {
        ticket: attempt.ticket,
        trail: new Trail(this.#conversation, attempt, this.#question.prompt),
      };
    }
    const { trail } = this.#trail;
    const events = this.#reply.read(trail.read(agent));
    if (!trail.isFound || this.#isIdentified) return events;
    this.#isIdentified = true;
    const capabilities = capabilitiesOf(agent.tool, "interactive");
    return [{
      kind: "identity",
      sessionId: agent.sessionId ?? "",
      authority: "harness-minted",
      capabilities,
    }, ...events];
  }

  #explain({ name, obstacle }: Instance): TurnEvent[] {
    if (!obstacle || obstacle === this.#notice) return [];
    this.#notice = obstacle;
    const remedy = obstacle === "dialog" || NEEDS_PERSON.includes(obstacle)
      ? ` Go on in ${name}'s own terminal.`
      : "";
    return obstacle === "starting" ? [] : [{
      kind: "warning",
      message: `The prompt waits, because ${OBSTACLES[obstacle]}.${remedy}`,
    }];
  }

  #approvals(open: PendingApproval[]): TurnEvent[] {
    const events: TurnEvent[] = [];
    for (const [requestId, { request }] of this.#requests) {
      if (open.some((pending) => pending.requestId === requestId)) continue;
      this.#requests.delete(requestId);
      if (request.choices.length === 0) continue;
      const { id, delivery } = deliveryOf(this.#store, this.instance.principal, requestId) ?? {};
      if (id && delivery === "sent") {
        events.push({ v: 1, kind: "approval-disposition", id, requestId, status: "sent" });
      }
      events.push({ v: 1, kind: "approval-cleared", requestId, reason: "native-resolved" });
    }
    for (const pending of open.filter(({ requestId }) => !this.#requests.has(requestId))) {
      const { name, request } = pending;
      this.#requests.set(request.requestId, pending);
      const message =
        `${name} waits for an answer that only its own dialog takes. Run \`hcom attach ${name}\`.`;
      events.push(request.choices.length > 0 ? request : { kind: "warning", message });
    }
    return events;
  }

  /** `row` is absent once the UI or its launcher has gone. */
  #checkEnd(mail: Mail | undefined, row: Instance | undefined): void {
    const { name, principal } = this.instance;
    const { timeoutSeconds = 0, inactivitySeconds = INACTIVITY_SECONDS } = this.#question;
    const isPast = (from: number, seconds: number): boolean =>
      seconds > 0 && performance.now() - from > seconds * 1000;
    const { state, since = 0 } = row?.activity ?? {};
    const isSaved = state === "idle" && Date.now() - since > this.#conversation.lagMs + READ_MS;
    // If the agent was idle before the prompt went in, that is the end of an earlier turn.
    const wentIn = this.#deliveredAt ?? 0;
    const mayYetStart = !this.#hasAnswer && since <= wentIn && Date.now() - wentIn < TURN_START_MS;
    if (mail?.state === "delivered" && isSaved && !mayYetStart) {
      if (this.#isIdentified) {
        return this.#reply.end(lastOutcome(this.#store, principal) ?? "completed");
      }
      // An extension may have rewritten the prompt. Read again, and take the first prompt after the delivery.
      if (this.#trail && mail.attempt && !this.#trail.takesAny) {
        this.#trail = {
          ticket: mail.attempt.ticket,
          trail: new Trail(this.#conversation, mail.attempt, ""),
          takesAny: true,
        };
        return;
      }
      const message =
        `${name} took the prompt, but its session does not show it. See \`hcom last ${name}\`.`;
      this.abort({ reason: "native-protocol-failed", message });
    } else if (!row) {
      this.abort({
        reason: "native-process-ended",
        message: `${name} stopped before its answer was complete.`,
      });
    } else if (!mail || !["waiting", "sending", "delivered"].includes(mail.state)) {
      const message = mail?.state === "unknown"
        ? `The prompt may have reached ${name}, and is not sent again. See \`hcom attach ${name}\`.`
        : `The prompt was ${mail?.state ?? "dropped"}, and did not reach ${name}.`;
      this.abort({ reason: "native-protocol-failed", message });
    } else if (isPast(this.#startedAt, timeoutSeconds)) {
      this.abort({
        reason: "timeout",
        message: `There was no answer in ${timeoutSeconds} seconds.`,
      });
    } else if (isPast(this.#heardAt, inactivitySeconds)) {
      this.abort({
        reason: "inactivity",
        message: `${name} was silent for ${inactivitySeconds} seconds.`,
      });
    }
  }

  #ending(): TurnEvent[] {
    this.#box.move([{ id: this.#message }], "waiting", "dropped");
    const state = this.#isIdentified ? "delivered" : this.#box.find(this.#message)?.state;
    const prompt = (state && PROMPT_STATES[state]) ?? "not-submitted";
    const { outcome, isOvertaken } = this.#reply;
    const { cause, exitCode, failure: found, reason = "native-process-failed" } = verdictOf({
      harness: this.instance.name,
      abort: isOvertaken ? OVERTAKEN : outcome ? undefined : this.#abort,
      outcome,
      verified: true,
      promptSent: prompt !== "not-submitted",
      code: outcome?.status === "completed" ? 0 : null,
      stderr: "",
    });
    const phase = prompt === "acknowledged" ? "running" : "turn-start";
    const failure = found &&
      { ...found, nativeApproval: { phase, process: "started", prompt, reason } as const };
    const done = { kind: "done", exitCode, cause, failure, escalation: NO_ESCALATION } as const;
    return failure ? [{ kind: "failure", ...failure }, done] : [done];
  }
}
