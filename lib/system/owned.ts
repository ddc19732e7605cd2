/**
 * Owned processes: a child and all that descends from it. A process group misses whatever calls
 * `setsid`, so they are found by a variable that they inherit, and by parentage.
 */
import type { Env } from "./environment.ts";
import { living, pidsWithVariable, probe, type ProcessId, sameProcess } from "./process.ts";
import { until } from "./wait.ts";

/** How long a process has between SIGTERM and SIGKILL. */
const GRACE_MS = 5000;

const PREFIX = "BATON_OWNER_";

/** The id is in the name, so the marks of nested owners add up and none replaces another. */
export function ownerMark(owner: string): Env {
  return { [PREFIX + owner.replaceAll("-", "")]: "1" };
}

/** For a process that is meant to outlive whoever owns its parent. */
export function withoutMarks(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(PREFIX)));
}

/** The live processes that carry the owner's mark or are `known`, with their descendants. */
export function ownedProcesses(owner: string, known: readonly ProcessId[] = []): ProcessId[] {
  const marked = new Set(pidsWithVariable(`${Object.keys(ownerMark(owner))[0]}=1`));
  if (marked.size + known.length === 0) return [];
  const all = probe().filter(({ ended }) => !ended);
  const children = Map.groupBy(all, ({ parent }) => parent);
  const owned = new Set(
    all.filter((info) => marked.has(info.pid) || known.some((id) => sameProcess(id, info))),
  );
  for (const { pid } of owned) children.get(pid)?.forEach((child) => owned.add(child));
  // An agent may ask for its own stop; the command that does it must live to record it.
  return [...owned].filter(({ pid, parent }) =>
    pid !== Deno.pid && (parent !== Deno.pid ||
      !marked.has(Deno.pid))
  );
}

/** Sends a signal; a process that has already gone is no error. */
export function signal(pid: number, name: Deno.Signal): void {
  try {
    Deno.kill(pid, name);
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) throw error;
  }
}

/** Ends the owned processes, politely first. Returns those that outlived even SIGKILL. */
export async function endOwned(
  owner: string,
  known: readonly ProcessId[] = [],
): Promise<ProcessId[]> {
  let left = ownedProcesses(owner, known);
  for (const { pid } of left) {
    signal(pid, "SIGTERM");
    signal(pid, "SIGCONT");
  }
  await until(() => living(left).length === 0, { within: GRACE_MS, every: 20 });
  // A dying process can still fork, so each round looks afresh.
  await until(() => {
    left = ownedProcesses(owner, living(left));
    for (const { pid } of left) signal(pid, "SIGKILL");
    return left.length === 0;
  }, { within: GRACE_MS, every: 20 });
  return left;
}
