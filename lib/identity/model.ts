/** What hcom keeps about an agent. */
import type { Endpoints } from "../harness/endpoint.ts";
import type { NativeOption } from "../harness/options.ts";
import type { Reported } from "../harness/saved.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/process.ts";
import { Refusal } from "../system/refusal.ts";

export type IdentityReason =
  | "invalid-name"
  | "unknown-agent"
  | "name-in-use"
  | "session-in-use"
  | "not-resumable"
  | "principal-missing"
  | "principal-corrupt"
  | "principal-disagrees"
  | "principal-tied"
  | "lifecycle-changed"
  | "launch-failed"
  | "stop-failed";

export function refuse(reason: IdentityReason, message: string): Refusal<IdentityReason> {
  return new Refusal(reason, message);
}

/** What an agent is, apart from who: all that a resume needs. */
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
  /** What its harness last reported. */
  reported: Reported | null;
  sessionId: string | null;
  sessionFile: string | null;
}

/** A principal, bound to its name for good. */
export interface Binding extends Profile {
  id: string;
  name: string;
  createdAt: number;
  /** The last process that joined under it. Untracked, it may still write the session. */
  process: ProcessId | null;
}

/** Only `resumed` keeps a principal. */
export type Origin = "launched" | "resumed" | "downgraded" | "adopted" | "forked" | "joined";

/** One process under a name. */
export interface Instance {
  name: string;
  principal: string;
  processId: string;
  mode: "tui" | "ask" | "joined";
  origin: Origin;
  /** `reserved` proves that no process exists; `spawning` proves nothing. */
  state: "reserved" | "spawning" | "running";
  /** Only the launcher knows it, so only the launcher can advance or roll back the row. */
  token: string;
  launcher: ProcessId | null;
  process: ProcessId | null;
  server: ProcessId | null;
  sessionId: string | null;
  /** How far the prompt of an `ask` got. */
  prompt: string | null;
  stopping: number;
}
