/** Keeps the stored approvals the same as a UI's open dialogs, and passes their answers on. */
import {
  closeApproval,
  type Delivery,
  openApproval,
  pendingApprovals,
} from "../agent/approvals.ts";
import type { Instance } from "../agent/model.ts";
import type { Change, UiRequest, WatchedRun } from "../harness/live.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import { Mailbox } from "../mail/mailbox.ts";
import { discardReceipt, readReceipt } from "../mail/receipts.ts";
import { newId } from "../system/ids.ts";
import type { Store } from "../system/store.ts";
import { visible } from "../system/text.ts";
import { until } from "../system/wait.ts";

const ANSWER_MS = 10_000;

export class RequestRelay {
  #store: Store;
  #instance: Instance;
  #harness: HarnessName;
  #run: WatchedRun;
  /** The dialogs that have been stored as approvals, by the id that the harness gave each. */
  #stored = new Map<string, { requestId: string; request: UiRequest; isAnswered?: true }>();
  /** The harness takes one answer at a time. */
  #answering: Promise<void> = Promise.resolve();

  constructor(store: Store, instance: Instance, harness: HarnessName, run: WatchedRun) {
    this.#store = store;
    this.#instance = instance;
    this.#harness = harness;
    this.#run = run;
  }

  /** Call it when the dialogs, or the stored answers, may have changed. */
  update({ activity, requests = [], session }: Change): void {
    const open = activity?.state === "waiting" ? requests : [];
    for (const [id, { requestId, isAnswered }] of this.#stored) {
      if (open.some((request) => request.id === id)) continue;
      // The dialog was closed in the UI, so a stored answer that has not been passed on never will
      // be.
      if (!isAnswered) closeApproval(this.#store, requestId, "rejected");
      this.#stored.delete(id);
    }
    for (const request of open) {
      if (!this.#stored.has(request.id)) this.#open(request, session?.id ?? "");
    }
    for (const dialog of this.#stored.values()) {
      const { decisionId, choiceId } = pendingApprovals(this.#store, this.#instance.processId)
        .find(({ requestId }) => requestId === dialog.requestId) ?? {};
      if (!decisionId || dialog.isAnswered) continue;
      dialog.isAnswered = true;
      this.#answering = this.#answering.then(async () => {
        const delivery = await this.#pass(decisionId, dialog.request, choiceId);
        closeApproval(this.#store, dialog.requestId, delivery);
      }).catch(() => {});
    }
  }

  #open(request: UiRequest, sessionId: string): void {
    const requestId = newId();
    openApproval(this.#store, this.#instance, {
      v: 1,
      kind: "approval-request",
      requestId,
      sessionId,
      turnId: request.id,
      category: request.category,
      details: visible(request.details),
      choices: request.choices.map(({ id, label, scope }) => ({ id, label, scope })),
    });
    this.#stored.set(request.id, { requestId, request });
  }

  async #pass(ticket: string, { id, choices }: UiRequest, choiceId: unknown): Promise<Delivery> {
    const { answer } = await partOf(this.#harness, "inbox");
    const choice = choices.find((offered) => offered.id === choiceId);
    if (!answer || !choice) return "rejected";
    const box = new Mailbox(this.#store, this.#instance.principal);
    answer(ticket, id, choice.answer, this.#run);
    const receipt = await until(() => {
      const now = readReceipt(box, ticket);
      return now !== "entering" && now;
    }, { within: ANSWER_MS, every: 100, watch: this.#run.post.receipts });
    discardReceipt(box, ticket);
    if (!receipt) return "unknown";
    return receipt === "entered" ? "sent" : "rejected";
  }
}
