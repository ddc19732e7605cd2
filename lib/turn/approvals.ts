/** Tracks one process's approval requests, and the outcome of each decision on them. Pure. */
import { MAX_WAITING, type NativeChoice, type NativeRequest } from "../harness/dialect.ts";
import type {
  ApprovalRequest,
  ClearReason,
  DecisionReason,
  Disposition,
  TurnEvent,
} from "../harness/events.ts";
import { isUuid } from "../system/ids.ts";
import { hasExactly, type JsonObject } from "../system/json.ts";
import { encode, visible } from "../system/text.ts";

/** The most bytes in a decision's line, including its newline. */
export const MAX_DECISION_BYTES = 4096;
const MAX_DETAILS_BYTES = 65_536;
const MAX_CHOICES = 16;
/** The most requests that one process may make, and the most decisions that it may be sent. */
const MAX_REMEMBERED = 4096;

/** A decision in the form that a host sends, and that {@link Approvals.decide} takes. */
export function decision(id: string, requestId: string, choiceId: string): JsonObject {
  return { v: 1, op: "approval", id, requestId, choiceId };
}

interface Pending {
  requestId: string;
  /** Undefined once the request has been answered. */
  choices: NativeChoice[] | undefined;
}

export class Approvals {
  #newId: () => string;
  #seen = new Set<string>();
  #pending = new Map<string, Pending>();
  #decisions = new Map<string, { content: string; disposition: Disposition }>();

  constructor(newId: () => string) {
    this.#newId = newId;
  }

  /** Whether any request still waits for a person's answer. */
  get waiting(): boolean {
    return this.#pending.values().some(({ choices }) => choices !== undefined);
  }

  /**
   * Records a request and returns it as hosts see it, or else a phrase for the limit that it
   * breaks. Details that are too long are refused, because a person must see all that they approve.
   */
  open(key: string, sessionId: string, request: NativeRequest): ApprovalRequest | string {
    const { turnId, category, choices } = request;
    const details = visible(request.details);
    if (this.#seen.has(key)) return "a request id that it had used before";
    if (this.#seen.size >= MAX_REMEMBERED) return `more than ${MAX_REMEMBERED} requests`;
    if (this.#pending.size >= MAX_WAITING) return `more than ${MAX_WAITING} requests at once`;
    if (choices.length > MAX_CHOICES) return `a request with more than ${MAX_CHOICES} choices`;
    if (encode(details).length > MAX_DETAILS_BYTES) {
      return `a request of more than ${MAX_DETAILS_BYTES} bytes`;
    }
    const requestId = this.#newId();
    this.#seen.add(key);
    this.#pending.set(key, { requestId, choices });
    const offered = choices.map(({ id, label, scope }) => ({ id, label, scope }));
    return {
      v: 1,
      kind: "approval-request",
      requestId,
      sessionId,
      turnId,
      category,
      details,
      choices: offered,
    };
  }

  /**
   * Judges a decision. `answer` is the message to send to the harness, if there is one. Returns
   * undefined once too many decisions have been made to remember another.
   */
  decide(decision: JsonObject = {}): { disposition: Disposition; answer?: JsonObject } | undefined {
    const { v, op, choiceId } = decision;
    const [id, requestId] = [decision.id, decision.requestId].map((value) =>
      isUuid(value) ? value : null
    );
    const outcome = (reason?: DecisionReason): Disposition => ({
      v: 1,
      kind: "approval-disposition",
      id,
      requestId,
      ...(reason ? { status: "rejected", reason } : { status: "sent" }),
    });
    const shaped = hasExactly(decision, ["v", "op", "id", "requestId", "choiceId"]) && v === 1 &&
      op === "approval";
    if (!shaped || id === null || requestId === null || typeof choiceId !== "string") {
      return { disposition: outcome("invalid-decision") };
    }
    const content = `${requestId.toLowerCase()} ${choiceId}`;
    const earlier = this.#decisions.get(id.toLowerCase());
    if (earlier?.content === content) return { disposition: earlier.disposition };
    if (earlier) return { disposition: outcome("decision-conflict") };
    if (this.#decisions.size >= MAX_REMEMBERED) return undefined;
    const pending = this.#pending.values().find((request) =>
      request.requestId === requestId.toLowerCase()
    );
    const answer = pending?.choices?.find((choice) => choice.id === choiceId)?.answer;
    const unavailable = pending?.choices ? "choice-unavailable" : "request-unavailable";
    const disposition = answer ? outcome() : outcome(unavailable);
    if (pending && answer) pending.choices = undefined;
    this.#decisions.set(id.toLowerCase(), { content, disposition });
    return { disposition, answer };
  }

  /** Clears one request, or all of them. */
  clear(reason: ClearReason, key?: string): TurnEvent[] {
    const events: TurnEvent[] = [];
    for (const [own, { requestId }] of this.#pending) {
      if (key !== undefined && key !== own) continue;
      this.#pending.delete(own);
      events.push({ v: 1, kind: "approval-cleared", requestId, reason });
    }
    return events;
  }
}
