/** Answers a pending request from outside the asking process. */
import type { DecisionReason } from "../harness/events.ts";
import { chooseAnswer, type Delivery, deliveryOf, pendingApproval } from "../identity/approvals.ts";
import { sweep } from "../identity/liveness.ts";
import { instanceByProcess } from "../identity/lookup.ts";
import type { Env } from "../system/environment.ts";
import { lineage, sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";

export type ApproveReason = DecisionReason | "self-approval";

export interface Answer {
  /** The decision's id, if one was stored. */
  id: string | null;
  status: Delivery;
  reason?: ApproveReason;
}

const DELIVERY_MS = 30_000;

export async function approve(
  store: Store,
  requestId: string,
  choiceId: string,
  env: Env,
): Promise<Answer> {
  sweep(store);
  const pending = pendingApproval(store, requestId);
  if (!pending) return { id: null, status: "rejected", reason: "request-unavailable" };
  const asker = instanceByProcess(store, pending.processId)?.process;
  if (
    env.HCOM_PRINCIPAL_ID === pending.principal ||
    lineage(Deno.pid).some((info) => sameProcess(info, asker))
  ) {
    return { id: null, status: "rejected", reason: "self-approval" };
  }
  const chosen = chooseAnswer(store, requestId, choiceId, env.HCOM_PRINCIPAL_ID || "user");
  if ("reason" in chosen) return { id: null, status: "rejected", reason: chosen.reason };
  const status = await store.until(() => {
    sweep(store);
    return deliveryOf(store, pending.principal, chosen.id);
  }, { within: DELIVERY_MS }) ?? "unknown";
  return { id: chosen.id, status, ...(status === "rejected" && { reason: "request-unavailable" }) };
}
