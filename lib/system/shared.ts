/** Recognises processes that serve others than whoever happened to start them. */
import type { Env } from "./environment.ts";
import type { ProcessInfo } from "./platform/platform.ts";
import { platform } from "./process.ts";

/** How a harness's shared daemon is recognised. */
export interface Daemon {
  name: RegExp;
  /** Matches its command line, whose words are joined by spaces. */
  command: RegExp;
  /** What it sets for the sessions that it runs. */
  variables: readonly string[];
}

/**
 * A multiplexer or an agent's launcher sets these for what it starts. Whatever runs there
 * keeps them, also after it has called `setsid` and lost its parent.
 */
const PLACE_VARIABLES: readonly string[] = [
  "TMUX",
  "TMUX_PANE",
  "STY",
  "ZELLIJ_SESSION_NAME",
  "HERDR_SOCKET_PATH",
  "HERDR_PANE_ID",
  "WEZTERM_UNIX_SOCKET",
  "ABDUCO_SOCKET",
  "SHPOOL_SESSION_NAME",

  "HCOM_PROCESS_ID",
];

const MULTIPLEXER = /^(tmux|tmate|screen|zellij|herdr|wezterm-mux|abduco|dtach|shpool)(-.*)?$/i;
const MULTIPLEXER_SERVER = /^(tmux|tmate): server/;

/** The variables that say where a process runs. */
export function placeVariables(daemons: readonly Daemon[]): string[] {
  return [...PLACE_VARIABLES, ...daemons.flatMap(({ variables }) => variables)];
}

/** Where a process with this environment runs, as one value. */
export function placeOf(env: Env, daemons: readonly Daemon[]): string {
  const set = placeVariables(daemons).filter((name) => env[name]);
  return new URLSearchParams(set.map((name) => [name, env[name]])).toString();
}

/** The variables that put a process elsewhere than `place`. One that it only lacks says nothing. */
export function movedVariables(env: Env, place: string, daemons: readonly Daemon[]): string[] {
  const expected = new URLSearchParams(place);
  return placeVariables(daemons).filter((name) => env[name] && env[name] !== expected.get(name));
}

/**
 * Whether this is a multiplexer's server or a harness's daemon. Where a multiplexer's server and
 * client have one name, the server is the one that `standsAlone`: it is detached, or has children.
 */
export function isSharedServer(
  { pid, name }: ProcessInfo,
  standsAlone: boolean,
  daemons: readonly Daemon[],
): boolean {
  if (MULTIPLEXER_SERVER.test(name) || (MULTIPLEXER.test(name) && standsAlone)) return true;
  const daemon = daemons.find((known) => known.name.test(name));
  if (!daemon) return false;
  // A prompt may quote any of these words, but only as part of one argument.
  const words = platform.arguments(pid).map((word, at) =>
    at === 0 ? word : word.replaceAll(" ", "_")
  );
  return daemon.command.test(words.join(" "));
}
