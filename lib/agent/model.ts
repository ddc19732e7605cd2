/** What is kept about an agent: one record for each principal, and one row for each running process. */
import type { Endpoints } from "../harness/endpoint.ts";
import type { Obstacle } from "../harness/inbox.ts";
import type { ActivityState, ContextUse, Reported } from "../harness/live.ts";
import type { NativeOption } from "../harness/options.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { SessionRef } from "../harness/session.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import type { PaneAddress, Seat } from "../terminal/terminal.ts";

/** The saved session that an unsaved one came from. A harness saves nothing before a first turn. */
export interface Basis extends SessionRef {
  /**
   * When the fork was made. Absent after a clear, where only the saved session's settings carry on.
   */
  forkedAt?: number;
}

/** All that a resume needs to know of an agent, apart from its identity. */
export interface Profile {
  tool: string;
  tag: string | null;
  directory: string;
  /** Native launch options, without the first prompt. */
  options: NativeOption[];
  /** The variables that locate its session store. */
  variables: Env;
  /** Where its requests go. */
  endpoints: Endpoints | null;
  /** Its settings, as its harness last reported them. */
  settings: Reported | null;
  sessionId: string | null;
  /** The session's location in its store. */
  sessionFile: string | null;
  /** 1 if it has the tools of `--team`, and takes other agents' mail. */
  team?: number;
  /**
   * The context size at which `--reset-at` resets it: a share such as `70%`, or a number of tokens.
   */
  resetAt?: string | null;
  /** Why `--reset-at` has been turned off, if it has. */
  resetOff?: string | null;
  /** The folder that its session still names, though `--dir` has moved it from there. */
  movedFrom?: string | null;
  /** The permissions that its session had before an `ask` widened them. A resume restores these. */
  ownPermissions?: Partial<SavedSession> | null;
  /** The session to fall back on. It is set only while the agent's own session is unsaved. */
  basis?: Basis | null;
}

/**
 * One agent. `id` is its principal: the identity that lasts across restarts and never changes its
 * name.
 */
export interface AgentRecord extends Profile {
  id: string;
  name: string;
  createdAt: number;
  /**
   * The last process that joined as this agent. It may still write the session once it is
   * untracked.
   */
  process: ProcessId | null;
  context: ContextUse | null;
  /** Where its UI is, or last was. */
  pane: PaneAddress | null;
  /** 1 from its launch until a person stops or quits it. A crash or a reboot leaves it so. */
  shouldRun: number;
  /** 1 from a crash in the middle of a turn until its next turn. */
  cutOff: number;
  /** The tmux session and window in which `hcom restore` reopens it. */
  seat: Seat | null;
}

/** How a process came to run under a name. Only `resumed` keeps a principal. */
export type Origin = "launched" | "resumed" | "downgraded" | "adopted" | "forked" | "joined";

interface Activity {
  state: ActivityState;
  since: number;
  waitingFor?: string;
  /** A turn has begun, and has not run to its end. */
  isOpen?: boolean;
  /** The id of the last turn whose end was recorded. */
  turn?: string;
}

/** One process under a name. */
export interface Instance {
  name: string;
  principal: string;
  processId: string;
  mode: "tui" | "ask" | "joined";
  origin: Origin;
  /** In `reserved` no process exists yet. In `spawning` one may or may not exist. */
  state: "reserved" | "spawning" | "running";
  /** Only the launcher knows it, so only the launcher can advance or roll back the row. */
  token: string;
  launcher: ProcessId | null;
  process: ProcessId | null;
  server: ProcessId | null;
  sessionId: string | null;
  /** How far the prompt of an `ask` got. */
  prompt: string | null;
  /** 1 once `hcom stop` has begun to end it. */
  stopping: number;
  /** Null unless its launcher keeps this current. */
  activity: Activity | null;
  /** The permissions that its harness first reported, which came from its flags and its config. */
  firstPermissions?: string | null;
  /** 1 once its harness has shown that it is past its start. */
  isReady?: number;
  /** Only in its launcher's copy: the agent's record before this launch, for a start that fails. */
  before?: Partial<AgentRecord>;
  /** Why the mail that waits for it cannot go in. */
  obstacle?: Obstacle | null;
}

/** A harness that is told to exit stops its turn first, and takes less than this for it. */
const EXITING_MS = 3000;

/** Whether a process ended in the middle of a turn. `endedAt` is the time of its exit, if known. */
export function wasCutOff(activity: Activity | null, endedAt = Infinity): boolean {
  return activity?.isOpen === true &&
    (activity.state !== "idle" || endedAt - activity.since < EXITING_MS);
}
