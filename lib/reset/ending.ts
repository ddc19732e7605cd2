/** Records how a delivery ended. Of a failure, only the reason code is kept with the reset. */
import { record } from "../agent/events.ts";
import { wake } from "../agent/folders.ts";
import { updateRecord } from "../agent/lifecycle.ts";
import { recordOf } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import type { Ledger } from "../foreman/ledger.ts";
import { messageOf, reasonOf, Refusal } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { endedStatus, goalInTransit } from "./standing.ts";

/**
 * The reasons that do not turn `--reset-at` off. They mean that the person was using the agent, or
 * that it has ended, so a later try may well succeed.
 */
const NO_FAULT = [
  "input_returned",
  "input_box_not_empty",
  "reset_overtaken",
  "native_hint_changed",
  "foreground_replaced",
  "reset_ended",
];

/** Turns off an agent's `--reset-at`, so that a reset that fails is not tried over and over. */
export function turnOff(store: Store, { id: principal, name }: AgentRecord, error: unknown): void {
  const why = error instanceof Refusal ? messageOf(error) : "A reset failed.";
  store.transaction(() => {
    updateRecord(store, principal, { resetOff: why });
    record(store, { name, principal }, "reset", "turned-off", { reason: reasonOf(error) });
  });
}

export function recordEnd(ledger: Ledger, stow: string, error?: unknown): void {
  const { store } = ledger;
  const agent = recordOf(store, ledger.need("reset", stow).origin.principal ?? "");
  store.transaction(() => {
    const reset = ledger.need("reset", stow);
    if (reset.status !== "delivering") return;
    const reason = error === undefined ? null : reasonOf(error);
    const failed = reset.via && goalInTransit(reset) ? "interrupted" : endedStatus(reset);
    const status = reason ? failed : "delivered";
    // A reset at the mark that gave way to the person before it had a handoff is not worth a
    // record.
    if (
      reset.at_mark && reason === "input_returned" && status === "failed" &&
      !ledger.find("stow", stow)
    ) {
      return ledger.remove("reset", stow);
    }
    ledger.put("reset", { ...reset, status, error: reason });
    if (!agent) return;
    record(store, { name: agent.name, principal: agent.id }, "reset", status, {
      handoff: stow,
      reason,
    });
    if (reset.at_mark && reason && !NO_FAULT.includes(reason)) turnOff(store, agent, error);
  });
  if (agent) wake(store, agent.name);
}
