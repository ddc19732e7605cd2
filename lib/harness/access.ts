/** How much a run may do, in words that every harness understands. */
import { type Refusal, refuse } from "../system/refusal.ts";
import type { PlanReason } from "./events.ts";
import type { SavedSession } from "./saved.ts";
import type { Place } from "./session.ts";

/** From the narrowest to the widest. `full` is for a harness that has a sandbox to turn off. */
export const ACCESS_LEVELS = ["read", "write", "full"] as const;
export type Access = typeof ACCESS_LEVELS[number];

/** How a harness's own permissions compare with those of a session, or of an {@link Access}. */
export interface Limits<Saved extends SavedSession = SavedSession> {
  /** Whether these native arguments choose the permissions themselves. */
  namesAccess(place: Place, passthrough: readonly string[]): boolean;
  /** The session with the narrower of its own permissions and those of the harness's own resume. */
  narrowed(saved: Saved, place: Place, passthrough: readonly string[]): Saved;
  /** The session with everything that `access` forbids taken away. It never gains a permission. */
  capped(saved: Saved, access: Access, place: Place): Saved;
  /** Whether `access` would let a new session do anything that it otherwise could not. */
  widens(access: Access, place: Place): boolean;
}

/** The refusal for a session whose permissions neither contain, nor lie within, those of `rival`. */
export function noCommonAccess(rival: string): Refusal<PlanReason> {
  return refuse(
    "invalid-option-value",
    `The session and ${rival} each allow something that the other forbids. Say what is wanted ` +
      "with --access read or --access write, or restore the session's with --saved-settings.",
  );
}
