/** Recognises processes that serve others than whoever happened to start them. */
import type { Env } from "./environment.ts";
import { commandLine, type ProcessInfo } from "./process.ts";

/**
 * A multiplexer, a daemon or an agent's launcher sets these for what it starts. Whatever runs there
 * keeps them, also after it has called `setsid` and lost its parent.
 */
export const PLACE_VARIABLES: readonly string[] = [
  "TMUX",
  "TMUX_PANE",
  "STY",
  "ZELLIJ_SESSION_NAME",
  "HERDR_SOCKET_PATH",
  "HERDR_PANE_ID",
  "WEZTERM_UNIX_SOCKET",
  "ABDUCO_SOCKET",
  "SHPOOL_SESSION_NAME",
  "CLAUDE_CODE_SESSION_KIND",
  "CLAUDE_JOB_DIR",
  "HCOM_PROCESS_ID",
];

const MULTIPLEXER = /^(tmux|tmate|screen|zellij|herdr|wezterm-mux|abduco|dtach|shpool)(-.*)?$/i;
const MULTIPLEXER_SERVER = /^(tmux|tmate): server/;
/** A natively installed Claude Code is named after its version. */
const MAY_BE_DAEMON = /^(codex|claude|\d+\.\d+\.\d+$)/;
const DAEMON =
  /^\S.*? (app-server daemon pid-update-loop|app-server .*--managed-daemon|daemon run|bg-pty-host)( |$)/;

/** Where a process with this environment runs, as one value. */
export function placeOf(env: Env): string {
  const set = PLACE_VARIABLES.filter((name) => env[name]);
  return new URLSearchParams(set.map((name) => [name, env[name]])).toString();
}

/** The variables that put a process elsewhere than `place`. One that it only lacks says nothing. */
export function movedVariables(env: Env, place: string): string[] {
  const expected = new URLSearchParams(place);
  return PLACE_VARIABLES.filter((name) => env[name] && env[name] !== expected.get(name));
}

/**
 * Whether this is a multiplexer's server or a harness's daemon. Where a multiplexer's server and
 * client have one name, the server is the one that `standsAlone`: it is detached, or has children.
 */
export function isSharedServer({ pid, name }: ProcessInfo, standsAlone: boolean): boolean {
  if (MULTIPLEXER_SERVER.test(name) || (MULTIPLEXER.test(name) && standsAlone)) return true;
  if (!MAY_BE_DAEMON.test(name)) return false;
  // A prompt may quote any of these words, but only as part of one argument.
  const words = commandLine(pid).map((word, at) => at === 0 ? word : word.replaceAll(" ", "_"));
  return DAEMON.test(words.join(" "));
}
