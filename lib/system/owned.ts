/**
 * Owned processes: a child and all that descends from it, except what serves others. A process
 * group misses whatever calls `setsid`, so they are found by a variable that they inherit, and by
 * parentage.
 */
import type { Env } from "./environment.ts";
import type { ProcessId, ProcessInfo } from "./platform/platform.ts";
import { attempt, idOf, living, probeLive, sameProcess, variablesByPid } from "./process.ts";
import { type Daemon, isSharedServer, movedVariables, placeOf, placeVariables } from "./shared.ts";
import { until } from "./wait.ts";

/** Which processes count as owned. */
export interface Ownership {
  /** The ids in the marks that they carry. */
  owners: readonly string[];
  /** Owned for certain, with or without a mark. */
  known?: readonly ProcessId[];
  /** The processes of other agents, as far as the caller has a record of them. */
  others?: () => readonly ProcessId[];
  /** The daemons that are left alone, with all that they run. */
  daemons?: readonly Daemon[];
  /** Spare no shared server, because nobody else uses one, as on a machine that is thrown away. */
  everything?: boolean;
}

/** The processes that an owner started and that still run. */
export interface Remains {
  owned: ProcessInfo[];
  /** What serves others, and is never ended. The processes below these are not listed. */
  shared: ProcessInfo[];
}

/** All of `remains` in one list. */
export function survivorsOf({ owned, shared }: Remains): ProcessInfo[] {
  return [...owned, ...shared];
}

/** Processes as a message names them. */
export function listed(processes: readonly ProcessInfo[]): string {
  return processes.map(({ pid, name }) => `${pid} (${name})`).join(", ");
}

/** How long a process has between SIGTERM and SIGKILL. */
export const GRACE_MS = 5000;

const PREFIX = "BATON_OWNER_";
const PLACE = "_PLACE";

function markOf(owner: string): string {
  return PREFIX + owner.replaceAll("-", "");
}

/**
 * The variables that mark a child and its descendants as owned.
 *
 * The id is in the name, so the marks of nested owners add up and none replaces another. A tmux
 * server hands the mark to every later pane, so a second variable says where the child, which
 * gets `env`, itself runs.
 */
export function ownerMark(owner: string, env?: Env, daemons: readonly Daemon[] = []): Env {
  return {
    [markOf(owner)]: "1",
    ...(env && { [markOf(owner) + PLACE]: `?${placeOf(env, daemons)}` }),
  };
}

/** For a process that is meant to outlive whoever owns its parent. */
export function withoutMarks(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(PREFIX)));
}

function readMarks(daemons: readonly Daemon[] = []): Map<number, Env> {
  return variablesByPid([`${PREFIX}[0-9A-Za-z_]+`, ...placeVariables(daemons)].join("|"));
}

/** Those of `owners` whose mark some process carries. */
export function withProcesses(owners: readonly string[], marks = readMarks()): string[] {
  const carried = new Set(marks.values().flatMap(Object.keys));
  return owners.filter((owner) => carried.has(markOf(owner)));
}

/** Finds what these owners started and still runs. Throws if the processes cannot be read. */
export function remainsOf(
  { owners, known = [], others, daemons = [], everything }: Ownership,
): Remains {
  const marks = readMarks(daemons);
  const present = withProcesses(owners, marks).map(markOf);
  if (present.length + known.length === 0) return { owned: [], shared: [] };
  const all = probeLive();
  const children = Map.groupBy(all, ({ parent }) => parent);
  const envOf = ({ pid }: ProcessInfo): Env => marks.get(pid) ?? {};
  const among = (ids: readonly ProcessId[]): ProcessInfo[] =>
    all.filter((info) => ids.some((id) => sameProcess(id, info)));
  const withDescendants = (tops: ProcessInfo[], except: ProcessInfo[] = []): Set<ProcessInfo> => {
    const found = new Set(tops.filter((info) => !except.includes(info)));
    for (const { pid } of found) {
      for (const child of children.get(pid) ?? []) if (!except.includes(child)) found.add(child);
    }
    return found;
  };

  const roots = among(known);
  const marked = all.filter((info) => present.some((mark) => envOf(info)[mark]));
  const family = withDescendants([...roots, ...marked]);
  const pids = new Set(family.values().map(({ pid }) => pid));
  const placesOf = (info: ProcessInfo): string[] =>
    present.flatMap((mark) => envOf(info)[mark + PLACE] ?? []);
  const everyPlace = [...new Set(marked.flatMap(placesOf))];
  /** Whether a process runs elsewhere than its owner's child, by a variable that `counts`. */
  const hasMoved = (info: ProcessInfo, counts = /./): boolean => {
    const places = marked.includes(info) ? placesOf(info) : everyPlace;
    return places.length > 0 &&
      places.every((place) =>
        movedVariables(envOf(info), place, daemons).some((name) => counts.test(name))
      );
  };
  const isLauncher = ({ pid }: ProcessInfo): boolean =>
    children.get(pid)?.some((child) => hasMoved(child, /^HCOM_PROCESS_ID$/)) ?? false;
  const tracked = among(others?.() ?? []);
  const servesOthers = (info: ProcessInfo): boolean =>
    tracked.includes(info) || hasMoved(info) || isLauncher(info) ||
    isSharedServer(info, children.has(info.pid) || !pids.has(info.parent), daemons);
  const spared = withDescendants(everything ? [] : [...family].filter(servesOthers), roots);
  const sparedPids = new Set(spared.values().map(({ pid }) => pid));

  // An agent may ask for its own stop; the command that does it must live to record it.
  const isThisCommand = ({ pid, parent }: ProcessInfo): boolean =>
    pid === Deno.pid || (parent === Deno.pid && pids.has(Deno.pid));
  return {
    owned: [...family].filter((info) => !spared.has(info) && !isThisCommand(info)),
    shared: [...spared].filter((info) => !sparedPids.has(info.parent) && !isThisCommand(info)),
  };
}

/** Sends a signal; a process that has already gone is no error. */
export function signal(pid: number, name: Deno.Signal): void {
  try {
    Deno.kill(pid, name);
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) throw error;
  }
}

/** How an {@link endOwned} went. Its `owned` outlived even SIGKILL. */
export interface Ending extends Remains {
  signalled: ProcessInfo[];
}

/** Ends the owned processes, politely first. Undefined if a failed look leaves the result unknown. */
export async function endOwned(whose: Ownership): Promise<Ending | undefined> {
  const first = attempt(() => remainsOf(whose));
  if (!first) return undefined;
  const signalled = first.owned;
  if (signalled.length === 0) return { ...first, signalled };
  for (const { pid } of signalled) {
    signal(pid, "SIGTERM");
    signal(pid, "SIGCONT");
  }
  let known = signalled.map(idOf);
  await until(() => (known = living(known)).length === 0, { within: GRACE_MS, every: 20 });
  // A dying process can still fork, so each round looks afresh.
  let last: Remains | undefined;
  await until(() => {
    last = attempt(() => remainsOf({ ...whose, known }));
    known = last?.owned ?? known;
    for (const { pid } of last?.owned ?? []) signal(pid, "SIGKILL");
    return last?.owned.length === 0;
  }, { within: GRACE_MS, every: 20 });
  return last && { ...last, signalled };
}
