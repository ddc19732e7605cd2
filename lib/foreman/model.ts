/** What is kept about a foreman. These records are also its JSON output, hence the snake case. */
import type { HarnessName } from "../harness/registry.ts";
import type { Receipt } from "../harness/server.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import type { PaneAddress } from "../terminal/terminal.ts";

/**
 * Ties a foreman's records to an agent, and keeps the session and the pane that the agent had when
 * it last bound or was reset. The agent's own record follows every `/clear`, but a binding moves
 * only on a bind or a reset. `generation` counts those moves.
 */
export interface Binding {
  id: string;
  generation: number;
  at: string;
  runtime: HarnessName;
  session: string;
  cwd: string;
  /** The harness's own folder, so that later steps need none of its variables. */
  home: string;
  /** Null only for an agent that hcom launched outside any pane. */
  pane: PaneAddress | null;
  /** Set if `hcom reset` made this binding, and nobody has run `foreman bind` since. */
  implicit?: true;
  /** The harness's process at the last bind. It identifies the foreman after a clear by hand. */
  process?: ProcessId;
  /** The agent's principal, which identifies the foreman after a resume. */
  principal?: string;
}

export interface SavedFile {
  path: string;
  size: number;
  sha256: string;
}

/** The notes that an agent saves for its next context, before a reset. */
export interface Stow {
  id: string;
  at: string;
  capture: string;
  unresolved_work: string[];
  gaps: { missing: string; task: string; recovery: string }[];
  required_reads: SavedFile[];
  /** For a handoff of `hcom reset`, whose `capture` goes into the continuation itself. */
  handoff?: { author: "user" | "agent"; session: string; location: string | null };
}

/** A worker that the foreman supervises. */
export interface Member {
  id: string;
  status: "active" | "resolved";
  principal: string | null;
  task: string | null;
}

/** An observation of a member. */
export interface MemberEvent {
  id: string;
  at: string;
  member: string;
  note: string;
  acknowledged: boolean;
}

/** A pause in the foreman's work, with the condition for going on and how each member was left. */
export interface Hold {
  id: string;
  kind: "waiting_for_user" | "handoff";
  resume_condition: string;
  evidence: string[];
  dispositions: { member: string; outcome: string; evidence: string }[];
  /** How many events there were when the hold was recorded. A later event makes it out of date. */
  event_count: number;
  resumed_at: string | null;
}

/**
 * One program in a pane's foreground. `identity` covers its start time and command line, so pid
 * reuse and `exec` both change it.
 */
export interface Pin {
  identity: string;
  pid: number;
}

/** The proof that the gate let a continuation through. It is written once, and only by the hook. */
export interface Acceptance {
  session: string;
  /** The harness's own id for the submitted prompt, if it gives one. */
  submission: string | null;
  /** Whether the hook that admitted the prompt was the plugin's. */
  by_plugin: boolean;
  /** Set if the hook that admitted the prompt was the one that hcom gave the launch. */
  by_launch?: true;
}

export interface Reset {
  /** The stow's id: one reset for each. */
  id: string;
  foreman: string;
  status:
    | "scheduled"
    | "delivering"
    | "delivered"
    | "failed"
    | "interrupted"
    | "reconciled"
    | "abandoned";
  /** Saved before the keys of each stage are sent. */
  stage: "waiting" | "clearing" | "pasting";
  scheduled_at: string;
  /** Set if the reset goes through the agent's launcher, and not through its pane alone. */
  via?: "launcher";
  /** Set if `--reset-at` started the reset, which then gives way to the person. */
  at_mark?: true;
  /** Set once the reset has been taken up again after being stuck. */
  retried?: true;
  /** The binding that this reset consumes. */
  origin: Binding;
  agent: ProcessId;
  scheduler: ProcessId;
  /** The one deliverer that may claim the row. */
  process: ProcessId | null;
  /** How many deliverers were started and never claimed the reset. */
  lost_children: number;
  foreground: Pin[] | null;
  /** The exact input, kept so that an upgrade in mid-reset changes nothing. */
  input: string | null;
  input_digest: string | null;
  accepted: Acceptance | null;
  /** The journal of the transfer of the session's goal, for a harness that has goals. */
  host_goal: Receipt | null;
  /** A reason code; never pane or provider text. */
  error: string | null;
}
