/**
 * Reads Linux's `/proc`. Deno may do so only under `--allow-all`, so a child reads it. A child can
 * fail or be cut off, so each read also asks, last, for something that always exists. If that is
 * missing from the output, the read throws.
 */
import { blind, utility } from "../utility.ts";
import type { Viewpoint } from "./platform.ts";

/** Why a file of a process was not read. */
export type Gap = "missing" | "denied";

export interface Reading {
  text: string;
  /** By pid. */
  gaps: Map<number, Gap>;
}

/** The kernel's fixed number for the PID namespace that contains all others. */
export const OUTERMOST = "4026531836";
const OUTERMOST_TIME = "4026531834";

const MISSING = /No such (file or directory|process)$/;
const DENIED = /(Permission denied|Operation not permitted)$/;

/** The text of these files below `/proc`, one after the other. */
export function readFiles(files: readonly string[]): Reading {
  const paths = [...files, "self/status"].map((file) => `/proc/${file}`);
  const { stdout, stderr } = utility("cat", paths);
  const end = stdout.lastIndexOf("Name:\t");
  const status = end < 0 ? "" : stdout.slice(end);
  if (!/^Threads:/m.test(status)) throw blind(stderr);
  // With a second pid, the reader is in a PID namespace below the one that this `/proc` numbers.
  if (/^NSpid:\t\d+\t/m.test(status)) throw blind("/proc belongs to another PID namespace");
  const gaps = new Map<number, Gap>();
  for (const line of stderr.split("\n").filter(Boolean)) {
    if (!MISSING.test(line) && !DENIED.test(line)) throw blind(line);
    const pid = /\/proc\/(\d+)\//.exec(line)?.[1];
    if (pid) gaps.set(Number(pid), MISSING.test(line) ? "missing" : "denied");
  }
  return { text: stdout.slice(0, end), gaps };
}

export function everyPid(): number[] {
  const { stdout, stderr } = utility("ls", ["/proc"]);
  const failure = stderr.split("\n").find((line) => line && !MISSING.test(line));
  // `self` sorts after every number.
  if (failure || !/^self$/m.test(stdout)) throw blind(stderr);
  return stdout.match(/^\d+$/gm)?.map(Number) ?? [];
}

let viewpoint: Viewpoint | undefined;

export function ownViewpoint(): Viewpoint {
  if (viewpoint) return viewpoint;
  const { ok, stdout, stderr } = utility("ls", ["-l", "/proc/self/ns"]);
  if (!ok || !/\bmnt:\[/.test(stdout)) throw blind(stderr);
  // A kernel that is built without a kind of namespace shows no link for it.
  const namespace = /\bpid:\[(\d+)\]/.exec(stdout)?.[1] ?? OUTERMOST;
  const time = /\btime:\[(\d+)\]/.exec(stdout)?.[1] ?? OUTERMOST_TIME;
  const offsets = time === OUTERMOST_TIME ? "" : readFiles(["self/timens_offsets"]).text;
  const shift = /^boottime +(\S+) +(\S+)/m.exec(offsets)?.slice(1).join(" ") ?? "0 0";
  return viewpoint = { namespace, ...(shift !== "0 0" && { shift }) };
}

/** Every readable `NAME=VALUE` whose name matches `names`, with the pid that was started with it. */
export function searchEnvironments(names: string): [pid: number, assignment: string][] {
  const last = "self/cmdline";
  const { stdout, stderr } = utility("sh", [
    "-c",
    `cd /proc && exec grep -asHzE -e "$1" -e '^${last}$' [0-9]*/environ ${last}`,
    "sh",
    `^(${names})=`,
  ]);
  if (!stdout.endsWith(`${last}:${last}\0`)) throw blind(stderr);
  return Array.from(
    stdout.matchAll(/(?<=^|\0)(\d+)\/environ:([^\0]*)/g),
    ([, pid, assignment]) => [Number(pid), assignment],
  );
}
