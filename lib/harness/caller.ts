/** Which harness, and which of its sessions, a command is running under. */
import type { Env } from "../system/environment.ts";
import { isSessionId } from "../system/ids.ts";
import { lineage, type ProcessInfo } from "../system/process.ts";

/** What each harness tells its commands about their session. */
const SESSION_VARIABLES = {
  claude: "CLAUDE_CODE_SESSION_ID",
  codex: "CODEX_THREAD_ID",
  pi: "PI_SESSION_ID",
  grok: "GROK_SESSION_ID",
} as const;

export type Tool = keyof typeof SESSION_VARIABLES;

export interface Caller {
  tool: Tool | "shell";
  sessionId: string | undefined;
  /** The harness's process or, without one, the parent. */
  process: ProcessInfo;
  /** The parent and its ancestors, nearest first. */
  ancestors: ProcessInfo[];
}

/** Variables that would make a new agent pass for the one that launched it. */
export const INHERITED_SESSION: Env = Object.fromEntries(
  [...Object.values(SESSION_VARIABLES), "CLAUDECODE", "CLAUDE_PID", "PI_SESSION_FILE"].map((
    name,
  ) => [name, ""]),
);

export function toolOf({ name }: Pick<ProcessInfo, "name">): Tool | undefined {
  return /^(claude|codex|pi|grok)(\.exe|-\d.*)?$/.exec(name)?.[1] as Tool | undefined;
}

/** A nested harness inherits its parent's variables, so the nearest harness process decides. */
export function findCaller(env: Env): Caller {
  const ancestors = lineage(Deno.ppid);
  const nearest = ancestors.find((info) => toolOf(info) || String(info.pid) === env.CLAUDE_PID);
  const tools = Object.keys(SESSION_VARIABLES) as Tool[];
  const tool = nearest
    ? toolOf(nearest) ?? "claude"
    : tools.find((name) => env[SESSION_VARIABLES[name]]);
  const sessionId = tool && env[SESSION_VARIABLES[tool]];
  const process = nearest ?? ancestors[0];
  if (!process) throw new Error("the parent of this command cannot be identified");
  return {
    tool: tool ?? "shell",
    sessionId: isSessionId(sessionId) ? sessionId : undefined,
    process,
    ancestors,
  };
}
