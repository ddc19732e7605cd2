/**
 * The one process probe. A look that fails throws, and {@link locate} answers "unknown" for it.
 * macOS has no `/proc`; there `ps` answers, to the second.
 */
import type { Env } from "./environment.ts";
import {
  blind,
  everyPid,
  type Gap,
  OUTERMOST,
  ownViewpoint,
  readFiles,
  searchEnvironments,
  type Viewpoint,
} from "./procfs.ts";
import { utility } from "./utility.ts";

/**
 * Names one process for good: a reused pid, or one from another boot, has another `startedAt`. In a
 * record, {@link idOf} adds from where it was seen.
 */
export interface ProcessId extends Partial<Viewpoint> {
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

/** A recorded process as it is seen from here, under the pid that it has here. */
export type Sighting = ProcessInfo | "gone" | "unknown";

interface Table {
  /** Empty on macOS, where a start time is a date. */
  boot: string;
  found: ProcessInfo[];
  gaps: Map<number, Gap>;
}

const LINUX = Deno.build.os === "linux";

/** Parses a boot id followed by `/proc/PID/stat` lines. A name may hold any character. */
export function parseStat(text: string): ProcessInfo[] {
  const boot = /^[0-9a-f-]{36}(?=\n)/.exec(text)?.[0];
  if (!boot) throw blind("/proc has no boot id");
  const lines = text.matchAll(/^(\d+) \(([^]{0,64}?)\) (\S(?: -?\d+){19,})\n/gm);
  return Array.from(lines, ([, pid, name, rest]) => {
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
    // `ps` fails when it finds nothing, so it is always given one process that exists.
    ...(pids ? ["-p", [...new Set([...pids, Deno.pid])].join()] : ["-A"]),
    ...columns.flatMap((c) => ["-o", `${c}=`]),
  ];
  const rows = ps(args).matchAll(/^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +(.{19} \d{4}) +(.*)$/gm);
  const found = [...rows].map(([, pid, parent, group, foreground, state, started, name]) => ({
    pid: +pid,
    startedAt: `${Date.parse(`${started} UTC`) / 1000}:0`,
    name: name.trim(),
    parent: +parent,
    group: +group,
    foreground: +foreground,
    ended: state.startsWith("Z"),
  }));
  if (!found.some(({ pid }) => pid === Deno.pid)) throw blind("ps does not list this process");
  return found.filter(({ pid }) => pids?.includes(pid) ?? true);
}

function ps(args: string[]): string {
  const { ok, stdout, stderr } = utility("ps", args, { env: { TZ: "UTC" } });
  if (!ok) throw blind(stderr);
  return stdout;
}

/** Accounts for every pid that was asked for, as found or as a gap, or else throws. */
function readTable(pids?: readonly number[]): Table {
  if (!LINUX) {
    const found = askPs(pids);
    const missing = (pids ?? []).filter((pid) => !found.some((info) => info.pid === pid));
    return { boot: "", found, gaps: new Map(missing.map((pid) => [pid, "missing"])) };
  }
  const asked = [...new Set(pids ?? everyPid())];
  const { text, gaps } = readFiles([
    "sys/kernel/random/boot_id",
    ...asked.map((pid) => `${pid}/stat`),
  ]);
  const found = parseStat(text);
  const read = new Set(found.map(({ pid }) => pid));
  const skipped = asked.find((pid) => !read.has(pid) && !gaps.has(pid));
  if (skipped !== undefined) throw blind(`there was no answer for process ${skipped}`);
  return { boot: text.slice(0, 36), found, gaps };
}

/** These processes, or all of them, as far as they show here. Only {@link locate} proves an end. */
export function probe(pids?: readonly number[]): ProcessInfo[] {
  return pids?.length === 0 ? [] : readTable(pids).found;
}

/** What to record about a process that was seen from here. */
export function idOf({ pid, startedAt }: ProcessId): ProcessId {
  return { pid, startedAt, ...(LINUX && ownViewpoint()) };
}

/** The identity of the live process with this pid. */
export function identify(pid: number): ProcessId | undefined {
  const [found] = probe([pid]);
  return found && !found.ended ? idOf(found) : undefined;
}

export function ownIdentity(): ProcessId {
  const own = identify(Deno.pid);
  if (!own) throw blind("this process is not among them");
  return own;
}

export function sameProcess(a?: ProcessId | null, b?: ProcessId | null): boolean {
  return !!a && !!b && a.pid === b.pid && a.startedAt === b.startedAt;
}

function ticksOf({ startedAt }: ProcessId): number {
  return Number(startedAt.split(":")[1]);
}

/** Whether no process has this pid, by the kernel, which hides none. Undefined if we may not ask. */
function isUnused(pid: number): boolean | undefined {
  try {
    Deno.kill(pid, 0);
    return false;
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) return undefined;
    return error instanceof Deno.errors.NotFound;
  }
}

/** Finds a process of a PID namespace below ours by its start time, which is the same in both. */
function locateBelow(id: ProcessId, all: readonly ProcessInfo[]): ProcessInfo | undefined {
  return all.find(({ pid, startedAt, ended }) =>
    startedAt === id.startedAt && !ended &&
    new RegExp(`^NSpid:.*\\t${id.pid}$`, "m").test(readFiles([`${pid}/status`]).text)
  );
}

function sight(id: ProcessId, { boot, found, gaps }: Table, all: () => ProcessInfo[]): Sighting {
  const same = found.find((info) => sameProcess(info, id));
  if (same) return same.ended ? "gone" : same;
  if (!LINUX || !id.startedAt.startsWith(boot)) return "gone";
  const { namespace, shift } = ownViewpoint();
  if (id.shift !== shift) return "unknown";
  // Pid 1 does not show where `hidepid` hides processes from this user.
  const first = found.find(({ pid }) => pid === 1);
  if (id.namespace !== namespace) {
    const below = locateBelow(id, all());
    if (below) return below;
    if (first && namespace === OUTERMOST) return "gone";
    // A record that names no namespace is taken to be of this one, unless it is older than this one.
    const mayBeOurs = id.namespace === undefined &&
      (first ? ticksOf(first) <= ticksOf(id) : namespace === OUTERMOST);
    if (!mayBeOurs) return "unknown";
  }
  const gap = gaps.get(id.pid);
  // Without a gap, another process has its pid now.
  const gone = gap === undefined || (isUnused(id.pid) ?? (gap === "missing" && !!first));
  return gone ? "gone" : "unknown";
}

/**
 * Where each of `ids` is now. "gone" is proved. "unknown" means that the look failed, or that the
 * process is hidden or belongs to a PID namespace that cannot be seen from here. One child answers
 * for all that are alive in this namespace.
 */
export function locate(ids: readonly ProcessId[]): Sighting[] {
  if (ids.length === 0) return [];
  const table = attempt(() => readTable([1, ...ids.map(({ pid }) => pid)]));
  let all: ProcessInfo[] | undefined;
  return ids.map((id) =>
    (table && attempt(() => sight(id, table, () => all ??= probe()))) ?? "unknown"
  );
}

/** The result of a look, or undefined if it failed. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** Those of `ids` that are not proved gone. */
export function living<T extends ProcessId>(ids: readonly T[]): T[] {
  const seen = locate(ids);
  return ids.filter((_, at) => seen[at] !== "gone");
}

/** Whether the process is not proved gone. */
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

/** One column of `ps` for one process, or "" once it has exited. */
function askColumn(pid: number, ...flags: string[]): string {
  const { ok, stdout, stderr } = utility("ps", [...flags, "-p", String(pid)]);
  if (!ok && isAlive(identify(pid))) throw blind(stderr);
  return stdout.replace(/\n$/, "");
}

/** The arguments of a process; one empty word once it has exited. */
export function commandLine(pid: number): string[] {
  return LINUX
    ? readFiles([`${pid}/cmdline`]).text.replace(/\0+$/, "").split("\0")
    : askColumn(pid, "-ww", "-o", "args=").trim().split(" ");
}

/** The file that the kernel is running for this pid, or "" once it has exited. */
export function executableOf(pid: number): string {
  return LINUX
    ? utility("readlink", [`/proc/${pid}/exe`]).stdout.replace(/\n$/, "")
    : askColumn(pid, "-ww", "-o", "comm=");
}

function toEnv(words: readonly string[]): Env {
  return Object.fromEntries(
    words.flatMap((word) => word.includes("=") ? [word.split(/=(.*)/s, 2)] : []),
  );
}

/** `ps` joins variables with spaces, so there a value ends at the next `NAME=`. */
function splitVariables(text: string): string[] {
  return text.trimEnd().split(/ (?=\w+=)/);
}

/** The variables that a process was started with. */
export function environmentOf(pid: number): Env {
  return toEnv(
    LINUX
      ? readFiles([`${pid}/environ`]).text.split("\0")
      : splitVariables(askColumn(pid, "-Eww", "-o", "command=")),
  );
}

/** By pid, the variables of every process whose names match `names`, a regular expression. */
export function variablesByPid(names: string): Map<number, Env> {
  const wanted = new RegExp(`^(${names})=`);
  const pairs = LINUX
    ? searchEnvironments(names)
    : ps(["-AEww", "-o", "pid=", "-o", "command="]).split("\n").flatMap((line) =>
      splitVariables(line).filter((word) => wanted.test(word))
        .map((word): [number, string] => [parseInt(line), word])
    );
  return new Map(
    Map.groupBy(pairs, ([pid]) => pid).entries()
      .map(([pid, own]) => [pid, toEnv(own.map(([, word]) => word))]),
  );
}

/** The pids whose environment holds exactly this `NAME=VALUE`. */
export function pidsWithVariable(assignment: string): number[] {
  const [[name, value]] = Object.entries(toEnv([assignment]));
  return [...variablesByPid(name)].filter(([, env]) => env[name] === value).map(([pid]) => pid);
}
