/** For a harness whose sessions run on a server, and can have a goal that must follow a reset. */
import type { JsonObject } from "../system/json.ts";
import type { ActivityState } from "./live.ts";
import type { Place } from "./session.ts";

/** One run of one server: a restart makes a new socket file. */
export interface ServerAddress {
  socket: string;
  file: { ino: number | null; modified: number | undefined; owner: number | null };
}

/** What a thread works towards by itself, one turn after another. */
export interface Goal {
  objective: string;
  status: string;
  tokenBudget: number | null;
  tokensUsed: number;
  timeUsedSeconds: number;
  createdAt: number;
}

/** The journal of one goal transfer. It is saved before each mutation and read before each retry. */
export interface Receipt {
  schema_version: 2;
  phase: "prepared" | "quiescing" | "retiring" | "retired" | "restoring" | "restored" | "verified";
  server: ServerAddress;
  source_thread: string;
  /** The newest snapshot; its usage is final from `retired` on. */
  source_goal: Goal | null;
  /** The status at scheduling, which an interrupt may since have changed. */
  resume_status: string | null;
  retiring_turn: string | null;
  target_thread: string | null;
  target_created_at: number | null;
  /** All usage of this goal up to and including the source, over every reset. */
  carried_tokens: number;
  carried_seconds: number;
}

/** The two halves of moving a goal. Each can be run again after a crash. */
export interface Transfer {
  /** Takes the goal off the old session. A turn that a person started gets `waitMs` to end. */
  retire(waitMs: number): Promise<void>;
  /** Gives it to the new one. */
  restore(): Promise<void>;
}

/** A connection to the server that holds a session. */
export interface SessionServer extends AsyncDisposable {
  activity(session: string): Promise<ActivityState>;
  /** Whether a prompt has got past the hooks in this session. */
  hasStarted(session: string): Promise<boolean>;
  /** The ids of the sessions that it holds now. */
  loaded(): Promise<unknown[]>;
  /** Whether a clear has opened a session in `folder` that is not among `before`. */
  hasFreshSession(before: readonly unknown[], folder: string): Promise<boolean>;
  /** Whether a session was opened empty, no earlier than `time`. */
  isNewSince(session: string, time: number): Promise<boolean>;
  /** Refuses unless the session runs in `folder` with full access, and never asks. */
  assertUnattended(session: string, folder: string): Promise<void>;
  /** Refuses if the goal is no longer the one in the receipt. */
  assertGoalUnchanged(receipt: Receipt): Promise<void>;
  /** `journal` must make each new receipt durable, or throw. */
  transfer(receipt: Receipt, journal: (receipt: Receipt) => void): Transfer;
}

/** A UI whose session is about to be reset. */
export interface ResetRequest {
  pid: number;
  session: string;
  place: Place;
  /** The user who must own the server. */
  user: number | null;
  /** The receipts of this foreman's earlier resets, oldest first. */
  earlier: readonly Receipt[];
}

export interface Servers {
  /** A launch that gives an agent a server of its own, for messages. */
  launchCommand: string;
  connect(address: ServerAddress): Promise<SessionServer>;
  /** The first receipt of a reset. Refuses what could not be finished. */
  prepare(request: ResetRequest): Promise<Receipt>;
  /** Whether a prompt hook's payload shows that its session never asks. */
  neverAsks(payload: JsonObject): boolean;
}

/** The tokens that the goal may still use. Null if it has no budget. */
export function remainingBudget({ source_goal: goal }: Receipt): number | null {
  return goal === null || goal.tokenBudget === null
    ? null
    : Math.max(0, goal.tokenBudget - goal.tokensUsed);
}
