/** The types of the state machine in `machine.ts`: its inputs, its effects and its settings. */
import type { Dialect } from "../harness/dialect.ts";
import type { Capabilities, QuestionMode, SessionEvent } from "../harness/events.ts";
import type { JsonObject } from "../system/json.ts";
import type { Order } from "./orders.ts";
import type { Abort } from "./verdict.ts";

/**
 * The deadlines: for each step of start-up, for silence from the harness, for the whole response,
 * and for the harness to exit by itself once its work is done.
 */
export type Timer = "step" | "idle" | "total" | "exit";

export type Input =
  | { type: "started" }
  | { type: "line"; line: Uint8Array }
  | { type: "order"; order: Order }
  /** The caller sent a line that is not a valid order. `message` says why. */
  | { type: "bad-order"; message: string }
  /** `decision` is undefined for a line that is no JSON object. */
  | { type: "decision"; decision: JsonObject | undefined }
  | { type: "timer"; timer: Timer }
  | { type: "abort"; abort: Abort }
  | { type: "exit"; code: number | null; stderr: string; survivors: number[] };

export type Effect =
  | { type: "emit"; event: SessionEvent }
  /** `receipt` is emitted only if the write succeeds. */
  | { type: "write"; text: string; receipt?: SessionEvent }
  | { type: "close-input" }
  /** Sets a timer afresh, or clears it if `ms` is 0. */
  | { type: "timer"; timer: Timer; ms: number }
  | { type: "stop" };

export interface Rules {
  harness: string;
  dialect: Dialect;
  capabilities: Capabilities;
  /** The one prompt of a run. A session has none, and takes orders. */
  prompt?: string;
  questions: QuestionMode;
  /** The launch options that may hold a secret. They are kept out of error text, as prompts are. */
  hidden?: readonly string[];
  /** All of stdin, for a harness that gets its prompt as it starts. */
  input?: string;
  /** The session that was asked for. */
  resume?: { id: string; last: boolean };
  /** The id that the caller gave to a new session. */
  handle?: string;
  /** A warning to open the response with. */
  notice?: string;
  /** Whether approval requests go to the caller. Otherwise they are declined. */
  relay: boolean;
  /** 0 is no limit. */
  timeoutMs: number;
  inactivityMs: number;
  /** The deadline of each step before the first turn runs. */
  stepMs: number;
}
