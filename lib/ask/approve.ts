/** Answers a pending request from outside the asking process. */
import {
  chooseAnswer,
  type Delivery,
  deliveryOf,
  type PendingApproval,
  pendingApproval,
} from "../agent/approvals.ts";
import { sweep } from "../agent/liveness.ts";
import { instanceByProcess } from "../agent/lookup.ts";
import type { DecisionReason } from "../harness/events.ts";
import type { Env } from "../system/environment.ts";
import { attempt, lineage, locate, sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";

export type ApproveReason = DecisionReason | "self-approval" | "process-unseen";

export interface Answer {
  /** The decision's id, if one was stored. */
  id: string | null;
  status: Delivery;
  reason?: ApproveReason;
}

const DELIVERY_MS = 30_000;

/** Why this command may not answer the request: it comes from the asking agent, or it might. */
function objection(store: Store, pending: PendingApproval, env: Env): ApproveReason | undefined {
  if (env.HCOM_PRINCIPAL_ID === pending.principal) return "self-approval";
  const row = instanceByProcess(store, pending.processId);
  const recorded = row?.process ?? row?.launcher;
  const [asker] = recorded ? locate([recorded]) : [];
  const ancestors = attempt(() => lineage(Deno.pid));
  if (asker === "unknown" || !ancestors) return "process-unseen";
  const isBelow = typeof asker === "object" && ancestors.some((info) => sameProcess(info, asker));
  return isBelow ? "self-approval" : undefined;
}

export async function approve(
  store: Store,
  requestId: string,
  choiceId: string,
  env: Env,
): Promise<Answer> {
  sweep(store);
  const pending = pendingApproval(store, requestId);
  if (!pending) return { id: null, status: "rejected", reason: "request-unavailable" };
  const reason = objection(store, pending, env);
  if (reason) return { id: null, status: "rejected", reason };
  const chosen = chooseAnswer(store, requestId, choiceId, env.HCOM_PRINCIPAL_ID || "user");
  if ("reason" in chosen) return { id: null, status: "rejected", reason: chosen.reason };
  const status = await store.until(() => {
    sweep(store);
    return deliveryOf(store, pending.principal, chosen.id);
  }, { within: DELIVERY_MS }) ?? "unknown";
  return { id: chosen.id, status, ...(status === "rejected" && { reason: "request-unavailable" }) };
}
