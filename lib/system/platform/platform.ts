/** All that differs between Linux and macOS. A look that fails throws, and proves nothing. */

/** What a process's view of pids and start times depends on, where it depends on anything. */
export interface Viewpoint {
  /** The number of its PID namespace. */
  namespace?: string;
  /** By how much its time namespace shifts every start time; absent if it does not. */
  shift?: string;
}

/**
 * Names one process for good: a reused pid, or one from another boot, has another `startedAt`. A
 * record also says from where it was seen.
 */
export interface ProcessId extends Viewpoint {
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

export interface Table {
  found: ProcessInfo[];
  /** Says what became of a process that was asked for and not found. */
  explain(id: ProcessId): Sighting;
}

export interface Platform {
  name: "linux" | "macos";
  /** These processes, or all of them. */
  table(pids?: readonly number[]): Table;
  viewpoint(): Viewpoint;
  /** The start time, as exactly as a host of `hcn` reads it. */
  exactStart(id: ProcessId): string;
  /** The file that the kernel is running for this pid, or "" once it has exited. */
  executable(pid: number): string;
  /** Its arguments, the program first; one empty word once it has exited. */
  arguments(pid: number): string[];
  /** Its arguments too, but cheaper to get. An argument with a space may come as several words. */
  words(pid: number): string[];
  /** Each `NAME=VALUE` that it was started with. */
  variables(pid: number): string[];
  /** The variables, of every process that shows them, whose names match this regular expression. */
  searchVariables(names: string): [pid: number, assignment: string][];
  /** The pid that holds a lock on each of these files, as far as the system tells. */
  lockOwners(paths: readonly string[]): (number | undefined)[];
  /** A terminal cuts a longer line to one byte more than this, and says nothing. */
  maxTypedBytes: number;

  /** The commands that a person can run to get tmux, and to make processes show. */
  remedies: { tmux: string; processes: string };
}
