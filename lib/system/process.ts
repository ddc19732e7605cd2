/**
 * The one process probe. Deno reads `/proc` only under `--allow-all`, so a child reads it.
 * macOS has no `/proc`; there `ps` answers, to the second.
 */
import { utility } from "./utility.ts";

/** Names one process for good: a reused pid, or one from another boot, has another `startedAt`. */
export interface ProcessId {
  pid: number;
  startedAt: string;
}

export interface ProcessInfo extends ProcessId {
  name: string;
  parent: number;
  group: number;
  /** The process group in the foreground of its terminal. */
  foreground: number;
  /** It has exited and waits for its parent. */
  ended: boolean;
}

const LINUX = Deno.build.os === "linux";

/** Parses a boot id followed by `/proc/PID/stat` lines. */
export function parseStat(text: string): ProcessInfo[] {
  const [boot, ...lines] = text.split("\n");
  if (!/^[0-9a-f-]{36}$/.test(boot)) {
    throw new Error("/proc cannot be read, so no process can be identified");
  }
  return lines.flatMap((line) => {
    const [, pid, name, rest] = /^(\d+) \((.*)\) (\S .*)$/.exec(line) ?? [];
    if (pid === undefined) return [];
    const [state, parent, group, , , foreground, ...later] = rest.split(" ");
    return {
      pid: +pid,
      startedAt: `${boot}:${later[13]}`,
      name,
      parent: +parent,
      group: +group,
      foreground: +foreground,
      ended: "ZX".includes(state),
    };
  });
}

/** The portable probe. */
export function askPs(pids?: readonly number[]): ProcessInfo[] {
  const columns = ["pid", "ppid", "pgid", "tpgid", "stat", "lstart", "ucomm"];
  const args = [
    ...(pids ? ["-p", pids.join()] : ["-A"]),
    ...columns.flatMap((c) => ["-o", `${c}=`]),
  ];
  const { stdout } = utility("ps", args, { env: { TZ: "UTC" } });
  const rows = stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +(.{19} \d{4}) +(.*)$/gm);
  return [...rows].map(([, pid, parent, group, foreground, state, started, name]) => ({
    pid: +pid,
    startedAt: `${Date.parse(`${started} UTC`) / 1000}:0`,
    name: name.trim(),
    parent: +parent,
    group: +group,
    foreground: +foreground,
    ended: state.startsWith("Z"),
  }));
}

/** These processes, or all of them, as far as they exist. */
export function probe(pids?: readonly number[]): ProcessInfo[] {
  if (pids?.length === 0) return [];
  if (!LINUX) return askPs(pids);
  const files = (pids ?? everyPid()).map((pid) => `/proc/${pid}/stat`);
  return parseStat(utility("cat", ["/proc/sys/kernel/random/boot_id", ...files]).stdout);
}

function everyPid(): number[] {
  return utility("ls", ["/proc"]).stdout.match(/^\d+$/gm)?.map(Number) ?? [];
}

/** The identity of the live process with this pid. */
export function identify(pid: number): ProcessId | undefined {
  const [found] = probe([pid]);
  return found && !found.ended ? { pid, startedAt: found.startedAt } : undefined;
}

export function ownIdentity(): ProcessId {
  const own = identify(Deno.pid);
  if (!own) throw new Error("this process cannot find itself among the system's processes");
  return own;
}

export function sameProcess(a?: ProcessId | null, b?: ProcessId | null): boolean {
  return !!a && !!b && a.pid === b.pid && a.startedAt === b.startedAt;
}

/** Those of `ids` that are not proved gone. */
export function living<T extends ProcessId>(ids: readonly T[]): T[] {
  if (ids.length === 0) return [];
  const found = probe([1, ...ids.map(({ pid }) => pid)]);
  // Codex's sandbox has pids of its own, so from inside it nothing outside can be proved gone.
  if (found.some(({ pid, name }) => pid === 1 && /^(bwrap|codex)/.test(name))) return [...ids];
  return ids.filter((id) => found.some((info) => !info.ended && sameProcess(info, id)));
}

export function isAlive(id: ProcessId | null | undefined): boolean {
  return !!id && living([id]).length > 0;
}

/** A process and its ancestors, nearest first. */
export function lineage(pid: number, all: readonly ProcessInfo[] = probe()): ProcessInfo[] {
  const byPid = new Map(all.map((info) => [info.pid, info]));
  const line: ProcessInfo[] = [];
  for (let at = byPid.get(pid); at && !line.includes(at); at = byPid.get(at.parent)) line.push(at);
  return line;
}

export function commandLine(pid: number): string[] {
  return LINUX
    ? utility("cat", [`/proc/${pid}/cmdline`]).stdout.replace(/\0+$/, "").split("\0")
    : utility("ps", ["-ww", "-o", "args=", "-p", String(pid)]).stdout.trim().split(" ");
}

/** The file that the kernel is running for this pid, or "" once it has exited. */
export function executableOf(pid: number): string {
  const { stdout } = LINUX
    ? utility("readlink", [`/proc/${pid}/exe`])
    : utility("ps", ["-ww", "-o", "comm=", "-p", String(pid)]);
  return stdout.replace(/\n$/, "");
}

/** The variables that a process was started with. On macOS a value ends at the next `NAME=`. */
export function environmentOf(pid: number): Record<string, string> {
  const words = LINUX
    ? utility("cat", [`/proc/${pid}/environ`]).stdout.split("\0")
    : utility("ps", ["-Eww", "-o", "command=", "-p", String(pid)]).stdout.trimEnd().split(
      / (?=\w+=)/,
    );
  return Object.fromEntries(
    words.flatMap((word) => word.includes("=") ? [word.split(/=(.*)/s, 2)] : []),
  );
}

/** The pids whose environment holds exactly this `NAME=VALUE`. */
export function pidsWithVariable(assignment: string): number[] {
  const lines = LINUX
    ? utility("sh", ["-c", 'cd /proc && grep -lsxzF -e "$1" [0-9]*/environ', "sh", assignment])
      .stdout.split("\n")
    : utility("ps", ["-AEww", "-o", "pid=", "-o", "command="]).stdout.split("\n")
      .filter((line) => `${line} `.includes(` ${assignment} `));
  return lines.filter(Boolean).map((line) => parseInt(line));
}
