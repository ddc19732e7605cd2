/** How a harness's terminal UI is started. */
import type { Env } from "../system/environment.ts";
import { Refusal } from "../system/refusal.ts";
import type { Unwrap } from "./dialect.ts";
import type { Grammar, NativeOption } from "./options.ts";
import type { SavedSession } from "./saved.ts";
import type { Place } from "./session.ts";

/** Asks the harness to say which session it has open, for this launch only. */
export interface Tracking {
  /** A private folder for this launch. */
  folder: string;
  /** A command that takes `{session_id, transcript_path}` on stdin. */
  report: string[];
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

export interface TuiCommand {
  args: string[];
  /** Changes to the environment; an empty value removes a variable. */
  env?: Env;
  /** Files to write first, by path. */
  files?: Record<string, string>;
  /** A server of the same program, which must listen before the UI starts. */
  server?: { args: string[]; socket: string };
}

export interface Tui<Saved extends SavedSession = SavedSession> {
  /** Its name for `hcn interactive --interface`. */
  interface: string;
  grammar: Grammar;
  unwrap?: Unwrap;
  /** The launch options that keep the limits of a session that nobody saw being launched. */
  optionsOf?(saved: Saved): NativeOption[];

  command(start: TuiStart<Saved>): TuiCommand | Promise<TuiCommand>;
}

export function badLaunch(message: string): Refusal<"invalid-request"> {
  return new Refusal("invalid-request", message);
}

/** One entry of an event's list in `hooks.json`. */
export function hookGroup(
  command: string,
  timeout: number,
): { hooks: { type: "command"; command: string; timeout: number }[] } {
  return { hooks: [{ type: "command", command, timeout }] };
}
