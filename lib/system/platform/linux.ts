/** Linux, where `/proc` answers, and where a process may be in another namespace or hidden. */
import { ifPresent } from "../files.ts";
import { blind, utility } from "../utility.ts";
import type { Platform, ProcessId, ProcessInfo, Sighting } from "./platform.ts";
import {
  everyPid,
  type Gap,
  OUTERMOST,
  ownViewpoint,
  readFiles,
  searchEnvironments,
} from "./procfs.ts";

interface Stats {
  boot: string;
  found: ProcessInfo[];
  gaps: Map<number, Gap>;
}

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

/** Accounts for every pid that was asked for, as found or as a gap, or else throws. */
function readStats(pids: readonly number[] = everyPid()): Stats {
  const asked = [...new Set(pids)];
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

function explain(id: ProcessId, { boot, found, gaps }: Stats, all: () => ProcessInfo[]): Sighting {
  if (!id.startedAt.startsWith(boot)) return "gone";
  const { namespace, shift } = ownViewpoint();
  if (id.shift !== shift) return "unknown";
  // If pid 1 does not show, `/proc` is mounted with `hidepid` and may hide this process too.
  const first = found.find(({ pid }) => pid === 1);
  if (id.namespace !== namespace) {
    const below = locateBelow(id, all());
    if (below) return below;
    if (first && namespace === OUTERMOST) return "gone";
    // A record with no namespace is taken to be from ours, unless its process started before ours began.
    const mayBeOurs = id.namespace === undefined &&
      (first ? ticksOf(first) <= ticksOf(id) : namespace === OUTERMOST);
    if (!mayBeOurs) return "unknown";
  }
  const gap = gaps.get(id.pid);
  // Without a gap, another process has its pid now.
  const gone = gap === undefined || (isUnused(id.pid) ?? (gap === "missing" && !!first));
  return gone ? "gone" : "unknown";
}

function commandLine(pid: number): string[] {
  return readFiles([`${pid}/cmdline`]).text.replace(/\0+$/, "").split("\0");
}

export const linux: Platform = {
  name: "linux",
  table(pids) {
    const stats = readStats(pids);
    let all: ProcessInfo[] | undefined;
    return {
      found: stats.found,
      explain: (id) => explain(id, stats, () => all ??= readStats().found),
    };
  },
  viewpoint: ownViewpoint,
  exactStart: ({ startedAt }) => startedAt,
  executable: (pid) => utility("readlink", [`/proc/${pid}/exe`]).stdout.replace(/\n$/, ""),
  arguments: commandLine,
  words: commandLine,
  variables: (pid) => readFiles([`${pid}/environ`]).text.split("\0"),
  searchVariables: searchEnvironments,
  lockOwners(paths) {
    const held = utility("cat", ["/proc/locks"]).stdout.matchAll(
      /^\d+: FLOCK +\w+ +WRITE +(\d+) \w+:\w+:(\d+) /gm,
    );
    const byInode = new Map(held.map(([, pid, inode]) => [Number(inode), Number(pid)]));
    return paths.map((path) =>
      byInode.get(ifPresent(() => Deno.statSync(path))?.ino ?? -1) || undefined
    );
  },
  maxTypedBytes: 4094,

  remedies: { tmux: "sudo apt-get install tmux", processes: "mount -t proc proc /proc" },
};
