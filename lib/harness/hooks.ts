/** How a harness takes the command hook that gates a reset. */
import type { JsonObject } from "../system/json.ts";
import type { SessionServer } from "./server.ts";
import type { Place } from "./session.ts";

/** A running harness, whose own flags and server count too. */
export interface Running {
  pid: number;
  server?: SessionServer;
}

/** The gate's command as shell text, or why the harness would not run it. */
export type Finding = { adapter: string } | { problem: string };

export const NOT_INSTALLED: Finding = { problem: "the hook is not installed" };

export type TrustChange = "granted" | "withdrawn" | "unchanged";

export interface Hooks {
  /** The settings file that `foreman hooks` edits. */
  file(place: Place): string;
  /** The events that the hook must run on. */
  events: readonly string[];
  find(place: Place, running?: Running): Finding | Promise<Finding>;
  /** For a harness that runs only the hooks that it has been told to trust. */
  trust?(place: Place, trusted: boolean): Promise<TrustChange>;
  /** The variables that its settings add for a hook. */
  variables?(place: Place): JsonObject;
}
