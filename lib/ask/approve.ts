/** Lists the pending requests, and answers one from outside the process that has it. */
import {
  chooseAnswer,
  type Delivery,
  deliveryOf,
  type PendingApproval,
  pendingApprovals,
} from "../agent/approvals.ts";
import { whoCalls } from "../agent/identity.ts";
import { isUnseen } from "../agent/liveness.ts";
import { instanceByProcess, needName } from "../agent/lookup.ts";
import { sweep } from "../agent/sweep.ts";
import type { ApprovalRequest, DecisionReason } from "../harness/events.ts";
import type { Env } from "../system/environment.ts";
import { isUuid } from "../system/ids.ts";
import { attempt } from "../system/process.ts";
import type { Store } from "../system/store.ts";

/** Why an answer was not taken. */
export type ApproveReason =
  | DecisionReason
  | "self-approval"
  | "person-only"
  | "process-unseen"
  | "several-requests"
  | "dialog-only";

/** What came of an answer. `unknown` may have arrived, and is never sent again. */
export type Answer = {
  /** The decision's id, if one was stored. */
  id: string | null;
  requestId: string | null;
  status: Delivery;
  reason?: ApproveReason;
};

/** A request that waits. If it is not `answerable`, only its dialog takes the answer, and `remedy` leads there. */
export type WaitingRequest = ApprovalRequest & {
  name: string;
  principal: string;
  answerable: boolean;
  remedy?: string;
};

const DELIVERY_MS = 30_000;

function unanswered(store: Store): PendingApproval[] {
  sweep(store);
  return pendingApprovals(store).filter(({ decisionId }) => decisionId === null);
}

export function waitingRequests(store: Store): WaitingRequest[] {
  return unanswered(store).map(({ request, name, principal }) => {
    const answerable = request.choices.length > 0;
    return {
      ...request,
      name,
      principal,
      answerable,
      ...(!answerable && { remedy: `hcom attach ${name}` }),
    };
  });
}

/** Why this command may not answer the request: it comes from an agent, or it might. */
function objection(store: Store, pending: PendingApproval, env: Env): ApproveReason | undefined {
  const caller = attempt(() => whoCalls(store, env));
  if (caller?.isAgent) {
    return caller.principal === pending.principal ? "self-approval" : "person-only";
  }
  if (!caller || isUnseen(instanceByProcess(store, pending.processId))) return "process-unseen";
  return pending.request.choices.length === 0 ? "dialog-only" : undefined;
}

/** `target` is a request's id, or the name of an agent that has exactly one. */
export async function approve(
  store: Store,
  target: string,
  choiceId: string,
  env: Env,
): Promise<Answer> {
  const name = isUuid(target) ? undefined : needName(store, target);
  const meant = unanswered(store).filter((pending) =>
    pending.name === name || pending.requestId === target.toLowerCase()
  );
  const onlyRequest = meant.length === 1 ? meant[0].requestId : null;
  const requestId = name === undefined ? target.toLowerCase() : onlyRequest;
  const rejected = (reason: ApproveReason): Answer => ({
    id: null,
    requestId,
    status: "rejected",
    reason,
  });
  if (meant.length !== 1) {
    return rejected(meant.length > 1 ? "several-requests" : "request-unavailable");
  }
  const [pending] = meant;
  const reason = objection(store, pending, env);
  if (reason) return rejected(reason);
  const chosen = chooseAnswer(store, pending.requestId, choiceId.toLowerCase(), "user");
  if ("reason" in chosen) return rejected(chosen.reason);
  const status = await store.until(() => {
    sweep(store);
    return deliveryOf(store, pending.principal, pending.requestId)?.delivery;
  }, { within: DELIVERY_MS }) ?? "unknown";
  return {
    id: chosen.id,
    requestId,
    status,
    ...(status === "rejected" && { reason: "request-unavailable" }),
  };
}
