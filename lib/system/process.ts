/** The one process probe. A look that fails throws, and {@link locate} answers "unknown" for it. */
import type { Env } from "./environment.ts";
import { linux } from "./platform/linux.ts";
import type { Platform, ProcessId, ProcessInfo, Sighting } from "./platform/platform.ts";
import { blind } from "./utility.ts";

export const platform: Platform = Deno.build.os === "linux"
  ? linux
  : (await import(import.meta.resolve("./platform/macos.ts"))).macos;

/** These processes, or all of them, as far as they show here. Only {@link locate} proves an end. */
export function probe(pids?: readonly number[]): ProcessInfo[] {
  return pids?.length === 0 ? [] : platform.table(pids).found;
}

/** As {@link probe}, without the processes that have exited and wait for their parent. */
export function probeLive(pids?: readonly number[]): ProcessInfo[] {
  return probe(pids).filter(({ ended }) => !ended);
}

/** What to record about a process that was seen from here. */
export function idOf({ pid, startedAt }: ProcessId): ProcessId {
  return { pid, startedAt, ...platform.viewpoint() };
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

/**
 * Where each of `ids` is now. "gone" is proved. "unknown" means that the look failed, or that the
 * process is hidden or belongs to a PID namespace that cannot be seen from here. One child answers
 * for all that are alive in this namespace.
 */
export function locate(ids: readonly ProcessId[]): Sighting[] {
  if (ids.length === 0) return [];
  const table = attempt(() => platform.table([1, ...ids.map(({ pid }) => pid)]));
  return ids.map((id) => {
    const same = table?.found.find((info) => sameProcess(info, id));
    if (same) return same.ended ? "gone" : same;
    return attempt(() => table?.explain(id)) ?? "unknown";
  });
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

function toEnv(words: readonly string[]): Env {
  return Object.fromEntries(
    words.flatMap((word) => word.includes("=") ? [word.split(/=(.*)/s, 2)] : []),
  );
}

/** The variables that a process was started with. */
export function environmentOf(pid: number): Env {
  return toEnv(platform.variables(pid));
}

/** By pid, the variables of every process whose names match `names`, a regular expression. */
export function variablesByPid(names: string): Map<number, Env> {
  return new Map(
    Map.groupBy(platform.searchVariables(names), ([pid]) => pid).entries()
      .map(([pid, own]) => [pid, toEnv(own.map(([, word]) => word))]),
  );
}
