/** What is kept about a foreman. These records are also its JSON output, hence the snake case. */
import type { HarnessName } from "../harness/registry.ts";
import type { Receipt } from "../harness/server.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import type { PaneAddress } from "../terminal/terminal.ts";

/**
 * Ties a foreman's records to an agent, and keeps the session and the pane that the agent had when
 * it last bound or was reset. The agent's own record moves on with every `/clear`; this moves only
 * when that is proved to be wanted, and `generation` counts each move.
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
  /** `hcom reset` made it, and nobody has run `foreman bind`. */
  implicit?: true;
  /** The harness's process when it last bound, by which it is known after a clear of its own. */
  process?: ProcessId;
  /** The agent's principal, by which it is known after a resume. */
  principal?: string;
}

export interface SavedFile {
  path: string;
  size: number;
  sha256: string;
}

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

export interface Hold {
  id: string;
  kind: "waiting_for_user" | "handoff";
  resume_condition: string;
  evidence: string[];
  dispositions: { member: string; outcome: string; evidence: string }[];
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
  /** The native id of the submission, and which of two installed hooks verified it. */
  submission: string | null;
  by_plugin: boolean;
  /** It was the hook that hcom gave the launch. */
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
  /** It goes through the agent's launcher, and not through its pane alone. */
  via?: "launcher";
  /** `--reset-at` asked for it, so it gives way to the person. */
  at_mark?: true;
  /** It has been taken up again after it was stuck. */
  retried?: true;
  /** The binding that this reset consumes. */
  origin: Binding;
  agent: ProcessId;
  scheduler: ProcessId;
  /** The one deliverer that may claim the row. */
  process: ProcessId | null;
  lost_children: number;
  foreground: Pin[] | null;
  /** The exact input, kept so that an upgrade in mid-reset changes nothing. */
  input: string | null;
  input_digest: string | null;
  accepted: Acceptance | null;
  host_goal: Receipt | null;
  /** A reason code; never pane or provider text. */
  error: string | null;
}
