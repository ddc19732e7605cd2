import { Refusal } from "../system/refusal.ts";

export type ResetReason =
  | "not_bound"
  | "not_in_pane"
  | "pane_required"
  | "unsupported_runtime"
  | "native_hint_missing"
  | "native_hint_changed"
  | "native_hint_unacknowledged"
  | "invalid_record"
  | "record_conflict"
  | "unknown_record"
  | "explicit_reset_required"
  | "stow_not_ready"
  | "user_hold_open"
  | "events_pending"
  | "handoff_hold_required"
  | "hook_not_installed"
  | "settings_unusable"
  | "reset_cannot_finish"
  | "reset_unsettled"
  | "reset_ended"
  | "reset_busy"
  | "startup_claim_pending"
  | "startup_lost"
  | "deliverer_lost"
  | "input_box_not_empty"
  | "pane_not_idle"
  | "foreground_replaced"
  | "binding_changed"
  | "clear_not_confirmed"
  | "input_not_landed"
  | "input_not_accepted"
  | "turn_not_started"
  | "reconcile_refused"
  | "process_still_alive"
  | "permissions_restricted"
  | "goal_complete"
  | "source_goal_changed"
  | "source_usage_changed"
  | "source_not_quiet"
  | "target_goal_changed"
  | "host_goal_target_changed"
  | "invalid_native_payload"
  | "invalid_reset_receipt"
  | "foreign_state"
  | "old_native_session"
  | "reset_claim_or_input_changed"
  | "incoming_native_permission_mode_unverified"
  | "verifier_unavailable"
  | "unexpected_error";

export function refuse(reason: ResetReason, message: string): Refusal<ResetReason> {
  return new Refusal(reason, message);
}

export function reasonOf(error: unknown): string {
  return error instanceof Refusal ? error.reason : "unexpected_error";
}
