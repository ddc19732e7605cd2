/** What a command line changes about a session that it continues. */
import { refuse } from "../system/refusal.ts";
import type { NativeOption } from "./options.ts";
import type { SavedSession } from "./saved.ts";
import type { Place } from "./session.ts";

/** The place that the session will run in, and its launch options. */
export interface Setting {
  place: Place;
  options: readonly NativeOption[];
}

/** Each function gives the fields of the session that its change replaces, or refuses. */
export interface Changes<Saved extends SavedSession = SavedSession> {
  model(
    saved: Saved,
    change: { model?: string; effort?: string },
    setting: Setting,
  ): Partial<Saved>;
  /** `saved` still has the old folder, and the setting has the new one. */
  folder?(saved: Saved, setting: Setting): Partial<Saved>;
  /** The harness ties a session to its folder, so moving one takes a fork. */
  movesByFork?: true;
  permissions?: {
    /** The harness's own flag, without its hyphens. */
    flag: string;
    change(
      saved: Saved,
      value: string,
      setting: Setting,
    ): { fields: Partial<Saved>; isWider: boolean };
  };
}

/** Returns `value` if it is one of `values`, and refuses otherwise. */
export function oneOf(flag: string, value: string, values: readonly string[]): string {
  if (values.includes(value)) return value;
  throw refuse("invalid-request", `This agent's --${flag} takes one of ${values.join(", ")}.`);
}

/** `path` as it is once the folder `from` has become `to`. */
export function rebased(path: string, from: string, to: string): string {
  return `${path}/`.startsWith(`${from}/`) ? to + path.slice(from.length) : path;
}
