/** What is kept about a foreman. These records are also its JSON output, hence the snake case. */
import type { ServerAddress } from "../harness/codex/server.ts";
import type { Goal } from "../harness/codex/threads.ts";
import type { RuntimeName } from "../harness/runtime.ts";
import type { ProcessId } from "../system/process.ts";
import type { PaneAddress } from "../terminal/terminal.ts";

/** Who supervises. A new session or pane adds one to `generation`; `id` and all records stay. */
export interface Binding {
  id: string;
  generation: number;
  at: string;
  runtime: RuntimeName;
  session: string;
  cwd: string;
  /** The harness's own folder, so that later steps need none of its variables. */
  home: string;
  pane: PaneAddress;
  /** The harness's process when it last bound, by which it is known after a clear of its own. */
  process?: ProcessId;
  /** Its hcom principal, by which it is known after a resume. */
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

/** `identity` covers the start time and the command line, so pid reuse and `exec` both change it. */
export interface Pin {
  identity: string;
  pid: number;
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

/** Written once, and only by the hook. */
export interface Acceptance {
  session: string;
  /** The native id of the submission, and which of two installed hooks verified it. */
  submission: string | null;
  by_plugin: boolean;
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
