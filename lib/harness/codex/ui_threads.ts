/**
 * Tracks the threads that one Codex has loaded, and which of them its UI shows. No call reports
 * that, but the UI takes a thread's writer lock whenever it goes to that thread, even before a
 * first turn.
 */
import { entriesOf, exists, ifPresent } from "../../system/files.ts";
import { isUuid } from "../../system/ids.ts";
import { dirname } from "../../system/paths.ts";
import { platform, probe } from "../../system/process.ts";
import { toolOf } from "../caller.ts";
import type { WatchedRun } from "../live.ts";
import { lockFolder } from "./holder.ts";
import { codexHome } from "./store.ts";
import type { ThreadState } from "./thread_state.ts";
import { ThreadTail } from "./thread_tail.ts";

/** How long after its creation a lock that nobody holds is looked at again. */
const TAKING_MS = 1000;

/**
 * A side chat looks like a cleared conversation until its file has a header, which takes less than
 * this.
 */
const HEADER_MS = 400;

export class UiThreads {
  /**
   * Whether to look again soon, because a change is due that raises no file event, such as a lock
   * being taken.
   */
  isUnsettled = false;
  #run: WatchedRun;
  #folder: string;
  /** The threads that this Codex holds, each with the last time when the person went to it. */
  #visits = new Map<ThreadTail, number>();
  /** By thread id, the inode and time that each lock file had when its owner was last looked up. */
  #judged = new Map<string, string>();
  #holdsLocks = false;
  #shown: ThreadState | undefined;

  constructor(run: WatchedRun) {
    this.#run = run;
    this.#folder = lockFolder(codexHome(run.place));
  }

  /** The paths to watch for the next change to any of these threads. */
  get watched(): string[] {
    return [
      exists(this.#folder) ? this.#folder : dirname(this.#folder),
      ...this.#visits.keys().map(({ watched }) => watched),
    ];
  }

  /** The states of this Codex's subagents and side chats. */
  get asides(): ThreadState[] {
    return [...this.#visits.keys()].map(({ state }) => state).filter(({ isAside }) => isAside);
  }

  /** The thread that the UI shows. `started` is the last one that a `SessionStart` hook named. */
  current(started: string | undefined, hasJustCleared: () => boolean): ThreadTail | undefined {
    const taken = this.#newLocks();
    // A release with no locks has only the hook, which comes with a thread's first turn.
    if (!this.#holdsLocks && started && !this.#tail(started)) taken.push([started, Date.now()]);
    for (const [id, at] of taken) {
      const tail = this.#tail(id) ?? new ThreadTail(id, this.#run.place, this.#run.startedAt);
      tail.relocate();
      this.#visits.set(tail, at);
    }
    for (const tail of this.#visits.keys()) tail.read();
    const shown = [...this.#visits]
      .map(([tail, lockedAt]) => ({ tail, at: this.#lastVisit(tail, lockedAt, hasJustCleared) }))
      .filter(({ at }) => at > 0)
      .sort((a, b) => b.at - a.at)
      .at(0)?.tail;
    for (const tail of this.#visits.keys()) {
      if (tail !== shown && this.#holdsLocks && !this.#judged.has(tail.id)) {
        this.#visits.delete(tail);
      }
    }
    this.#shown = shown?.state;
    return shown;
  }

  #tail(id: string): ThreadTail | undefined {
    return this.#visits.keys().find((tail) => tail.id === id);
  }

  /**
   * When the person last went to a thread, or 0 if they have not. A return to a thread that is
   * still running takes no new lock, so it shows only in the next prompt.
   */
  #lastVisit(
    { state, createdAt }: ThreadTail,
    lockedAt: number,
    hasJustCleared: () => boolean,
  ): number {
    if (state.isAside) return 0;
    const isYoung = state !== this.#shown && !state.hasHeader && Date.now() - lockedAt < HEADER_MS;
    if (isYoung && this.#visits.size > 1 && !this.#run.signal.aborted && !hasJustCleared()) {
      this.isUnsettled = true;
      return 0;
    }
    const wasOpenedByTool = this.#visits.keys().some((other) =>
      other.state !== state && other.state.wasOpeningAt(createdAt)
    );
    // In a thread that a tool opened, the first prompt is the tool's, so only a second one counts.
    return wasOpenedByTool ? state.promptedAt[1] ?? 0 : Math.max(lockedAt, ...state.promptedAt);
  }

  /** The locks that this Codex has taken since the last look, with their times. */
  #newLocks(): [id: string, at: number][] {
    const locks = [...entriesOf(this.#folder)].flatMap(({ name }) => {
      const id = name.slice(0, -".lock".length);
      const info = isUuid(id)
        ? ifPresent(() => Deno.statSync(`${this.#folder}/${name}`))
        : undefined;
      const at = info?.mtime?.getTime() ?? 0;
      return info ? { id, at, stamp: `${info.ino} ${at}` } : [];
    });
    for (const id of this.#judged.keys()) {
      if (!locks.some((lock) => lock.id === id)) this.#judged.delete(id);
    }
    const fresh = locks.filter(({ id, stamp }) => this.#judged.get(id) !== stamp);
    this.isUnsettled = false;
    if (fresh.length === 0) return [];
    const owners = platform.lockOwners(fresh.map(({ id }) => `${this.#folder}/${id}.lock`));
    return fresh.flatMap(({ id, at, stamp }, index) => {
      const owner = owners[index];
      // A lock file is created just before it is locked, and this Codex may yet take one that a
      // killed Codex left. In both cases the owner is looked up again.
      const mayBeTaken = Date.now() - at < TAKING_MS ||
        (!this.#holdsLocks && id === this.#run.session?.id);
      if (owner === undefined && mayBeTaken) this.isUnsettled = true;
      else this.#judged.set(id, stamp);
      if (owner === undefined || !this.#isOurs(owner)) return [];
      this.#holdsLocks = true;
      return [[id, Math.max(at, this.#run.startedAt)] as [string, number]];
    });
  }

  #isOurs(pid: number): boolean {
    const { pid: ui, serverParent } = this.#run;
    // A launcher script may stand between the process that was started and Codex itself.
    return pid === ui ||
      probe([pid]).some(({ parent }) =>
        parent === (serverParent ?? -1) || (parent === ui && this.#isWrapped())
      );
  }

  #isWrapped(): boolean {
    return !probe([this.#run.pid]).some(toolOf);
  }
}
