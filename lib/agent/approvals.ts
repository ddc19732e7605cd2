/** Pending approval requests, shared between the asking process and whoever answers. */
import type { ApprovalRequest, DecisionReason } from "../harness/events.ts";
import { newId } from "../system/ids.ts";
import type { Store } from "../system/store.ts";
import { record } from "./events.ts";
import { wakeLauncher } from "./folders.ts";
import type { Instance } from "./model.ts";

export interface PendingApproval extends Pick<Instance, "name" | "principal" | "processId"> {
  requestId: string;
  request: ApprovalRequest;
  /** Set once, by the first answer. It is stored before the answer is sent to the harness. */
  decisionId: string | null;
  choiceId: string | null;
}

/** `unknown` means that the decision may have reached the harness. It is never sent again. */
export type Delivery = "sent" | "rejected" | "unknown";

export function pendingApprovals(store: Store, processId?: string): PendingApproval[] {
  return store.all(
    "SELECT * FROM approvals WHERE processId = coalesce(?, processId) ORDER BY rowid",
    processId,
  );
}

function pendingApproval(store: Store, requestId: string): PendingApproval | undefined {
  return store.get("SELECT * FROM approvals WHERE requestId = ?", requestId);
}

export function openApproval(store: Store, instance: Instance, request: ApprovalRequest): void {
  const { name, principal, processId } = instance;
  const { requestId, category } = request;
  store.transaction(() => {
    store.insert("approvals", { requestId, processId, name, principal, request });
    record(store, instance, "approval", "requested", { request_id: requestId, category });
  });
}

/**
 * Stores an answer for the launcher to send. Returns the decision's id, or why it was refused. The
 * first answer wins.
 */
export function chooseAnswer(
  store: Store,
  requestId: string,
  choiceId: string,
  by: string,
): { id: string } | { reason: DecisionReason } {
  const processId = pendingApproval(store, requestId)?.processId;
  const chosen = store.transaction((): { id: string } | { reason: DecisionReason } => {
    const pending = pendingApproval(store, requestId);
    if (!pending || pending.decisionId !== null) return { reason: "request-unavailable" };
    if (!pending.request.choices.some(({ id }) => id === choiceId)) {
      return { reason: "choice-unavailable" };
    }
    const id = newId();
    store.run(
      "UPDATE approvals SET decisionId = ?, choiceId = ? WHERE requestId = ?",
      id,
      choiceId,
      requestId,
    );
    const { category } = pending.request;
    record(store, pending, "approval", "decided", {
      request_id: requestId,
      decision_id: id,
      category,
      choice: choiceId,
      by,
    });
    return { id };
  });
  if (processId) wakeLauncher(store, processId);
  return chosen;
}

/** Drops a request with its details, and records what came of any answer to it. */
export function closeApproval(store: Store, requestId: string, delivery: Delivery): void {
  store.transaction(() => {
    const pending = pendingApproval(store, requestId);
    if (!pending) return;
    const { decisionId, choiceId, request: { category } } = pending;
    const answer = decisionId !== null && { decision_id: decisionId, choice: choiceId, delivery };
    store.run("DELETE FROM approvals WHERE requestId = ?", requestId);
    record(store, pending, "approval", answer ? "closed" : "unanswered", {
      request_id: requestId,
      category,
      ...answer,
    });
  });
}

/** The answer that a closed request had, and what came of it. */
export function deliveryOf(
  store: Store,
  principal: string,
  requestId: string,
): { id: string; delivery: Delivery } | undefined {
  return store.get(
    `SELECT data ->> 'decision_id' AS id, data ->> 'delivery' AS delivery FROM events
     WHERE principal = ? AND action = 'closed' AND data ->> 'request_id' = ? ORDER BY events.id DESC LIMIT 1`,
    principal,
    requestId,
  );
}
