/** Parses what macOS's `ps`, `lsof` and kernel say. Pure. */
import { basename } from "../paths.ts";
import { decode } from "../text.ts";
import type { ProcessInfo } from "./platform.ts";

/**
 * The columns that {@link parseTable} reads. `comm` is the name that a program was started by or has
 * taken. `ucomm` would be its file's, which is a version for one harness and `node` for another.
 */
export const COLUMNS = ["pid", "ppid", "pgid", "tpgid", "stat", "lstart", "comm"];

/** The dates must be in UTC. They have whole seconds. */
export function parseTable(text: string): ProcessInfo[] {
  const rows = text.matchAll(/^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +(.{19} \d{4}) +(.*)$/gm);
  return Array.from(rows, ([, pid, parent, group, foreground, state, started, name]) => ({
    pid: +pid,
    startedAt: `${Date.parse(`${started} UTC`) / 1000}:0`,
    // A login shell starts with a dash, and a name that cannot be read is the file's, in brackets.
    name: basename(name.trim().replace(/^\((.*)\)$/, "$1")).replace(/^-/, ""),
    parent: +parent,
    group: +group,
    foreground: +foreground,
    ended: state.startsWith("Z"),
  }));
}

function commandsByPid(text: string): Map<number, string> {
  return new Map(text.matchAll(/^ *(\d+) (.*)$/gm).map(([, pid, command]) => [+pid, command]));
}

/**
 * `ps -E` puts the variables after the arguments, with only spaces between them all. So the listing
 * without `-E` is taken off first, and a value ends at the next `NAME=`.
 */
export function parseVariables(plain: string, withVariables: string): [number, string][] {
  const commands = commandsByPid(plain);
  return [...commandsByPid(withVariables)].flatMap(([pid, whole]) => {
    const command = commands.get(pid)?.trimEnd();
    if (command === undefined || !whole.startsWith(`${command} `)) return [];
    return whole.slice(command.length).trim().split(/ (?=\w+=)/)
      .map((assignment): [number, string] => [pid, assignment]);
  });
}

/** The pids in the output of `lsof -t`. */
export function parsePids(text: string): number[] {
  return text.match(/^\d+$/gm)?.map(Number) ?? [];
}

/** `SECONDS:MICROSECONDS`, from the end of a `struct proc_bsdinfo`. */
export function parseStart(bytes: Uint8Array): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return `${view.getBigUint64(120, true)}:${view.getBigUint64(128, true)}`;
}

/**
 * `KERN_PROCARGS2` gives the number of arguments, the program's path and padding, and then the
 * arguments and the variables, each ended by a zero. An empty string follows the last variable.
 */
export function parseProcArgs(bytes: Uint8Array): { args: string[]; variables: string[] } {
  const count = new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getInt32(0, true);
  const strings = decode(bytes.subarray(4)).replace(/^[^\0]*\0+/, "").split("\0");
  const rest = strings.slice(count);
  return { args: strings.slice(0, count), variables: rest.slice(0, [...rest, ""].indexOf("")) };
}
