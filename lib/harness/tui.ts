/** How a harness's terminal UI is started. */
import type { Env } from "../system/environment.ts";
import type { Unwrap } from "./dialect.ts";
import type { Post, Settings } from "./live.ts";
import type { Grammar, NativeOption } from "./options.ts";
import type { SavedSession } from "./saved.ts";
import type { Place } from "./session.ts";

/** Asks the harness to report what changes, for this launch only. */
export interface Tracking {
  /** A private folder for this launch. */
  folder: string;
  /** Where a module inside the harness writes a whole {@link Change} each time. */
  reportFile: string;
  post: Post;
  /**
   * The command for a harness's hooks. It reads a hook's payload on stdin, and writes `reportFile`.
   */
  receiver: string[];
  /** The command that judges a prompt that may be a reset's continuation, as `reset-hook` does. */
  gate: string[];
  /** The command that prints the running agents as JSON. */
  lister: string[];
}

export interface TuiStart<Saved> {
  place: Place;
  /** The session to resume or fork; none for a new one. */
  saved?: Saved;
  fork?: boolean;
  options: NativeOption[];
  prompt?: string;
  tracking?: Tracking;
}

export interface ServerCommand {
  args: string[];
  socket: string;
  /** The values among `args` that its errors must not show. */
  hidden: string[];
}

export interface TuiCommand {
  /** The folder to start the UI in, for one that then moves to the agent's folder by itself. */
  startsIn?: string;
  args: string[];
  /** Changes to the environment; an empty value removes a variable. */
  env?: Env;
  /** Files to write first, by path. */
  files?: Record<string, string>;
  /** The module in the harness listens on {@link Post.bell}, so that FIFO must be made. */
  needsBell?: boolean;
  /** The settings that it starts with, for a harness that does not report them at once. */
  settings?: Settings;
  /** A server of the same program, which must listen before the UI starts. */
  server?: ServerCommand;
}

export interface Tui<Saved extends SavedSession = SavedSession> {
  grammar: Grammar;
  unwrap?: Unwrap;
  /** The launch options that keep the limits of a session that hcom did not launch. */
  optionsOf?(saved: Saved): NativeOption[];

  /** The options for a new session, with what the person had chosen in a UI that never had a turn. */
  withSettings(options: NativeOption[], settings: Settings, folder: string): NativeOption[];

  command(start: TuiStart<Saved>): TuiCommand | Promise<TuiCommand>;
}
