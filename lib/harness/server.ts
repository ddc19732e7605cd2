/** For a harness whose sessions run on a server, and can have a goal that must follow a reset. */
import type { JsonObject } from "../system/json.ts";
import type { ActivityState } from "./live.ts";
import type { Place } from "./session.ts";

/** Identifies one run of a server. A restart makes a new socket file, so `file` then differs. */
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
  /**
   * Null if the UI has no server, and the goal is moved by a separate one that loads no session.
   */
  server: ServerAddress | null;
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
  /** Gives the goal to the new session. */
  restore(): Promise<void>;
  /** Keeps an active goal from starting another turn, and leaves it where it is. */
  pause(): Promise<void>;
  /** Undoes an abandoned reset, by giving this session the goal as it was. */
  giveBack(session: string): Promise<void>;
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
  /** The process that runs the session, which may be a daemon. */
  serverPid: number;
  /** A folder for what has been found out about each binary. */
  checks: string;
  /** The user who must own the server. */
  user: number | null;
  /** The receipts of this foreman's earlier resets, oldest first. */
  earlier: readonly Receipt[];
}

/** Changes the goals of a UI that has no server to reach. */
export interface GoalKeeper extends AsyncDisposable {
  transfer: SessionServer["transfer"];
}

/** What a reset through an agent's launcher adds to a {@link ResetRequest}. */
export interface LaunchedRequest extends ResetRequest {
  name: string;
  /** The permissions that the agent's first session had. */
  launched?: string | null;
  /** Refuse the reset unless the agent has full access and never asks, even if it has no goal. */
  needsFullAccess: boolean;
}

export interface Servers {
  /** Whether the UI with this pid runs its sessions itself. */
  isAlone(pid: number): boolean;
  /**
   * The first receipt, or null if the session has no goal. Refuses a session whose settings a clear
   * would change, or whose goal could not be moved.
   */
  prepareLaunched(request: LaunchedRequest): Promise<Receipt | null>;
  goalKeeper(place: Place, isWorking: () => boolean): Promise<GoalKeeper>;
  /** The command that launches an agent with a server of its own. Error messages suggest it. */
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
