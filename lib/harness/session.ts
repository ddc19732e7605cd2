/** What every harness says about the sessions that it has saved. */
import type { Env } from "../system/environment.ts";
import type { SessionFiles } from "./file_store.ts";
import type { Reported } from "./live.ts";
import type { SavedSession } from "./saved.ts";

/** Where to look. Stores depend on variables and sometimes on the working folder. */
export interface Place {
  env: Env;
  cwd: string;
  /** Look at the sessions of every folder, not only those that the store keeps for `cwd`. */
  everywhere?: boolean;
}

/** Names one saved session. Only the store that gave the `location` knows what it means. */
export interface SessionRef {
  id: string;
  location: string;
}

/** Facts that can lie far from the end of a file, and so are looked for only on request. */
export interface Wanted {
  effort?: boolean;
  provider?: boolean;
  /** Its tools, and any other limit that only a launch option restores. */
  limits?: boolean;
}

/** A process that has a session open. It has no `pid` if it cannot be seen from here. */
export interface Holder {
  pid?: number;
}

/** When and how a session began. */
export interface Origin {
  startedAt: string | null;
  mode: "interactive" | "headless" | "unknown";
}

export interface SessionStore<Saved extends SavedSession = SavedSession> {
  /** The variables that say where the store is. */
  variables: readonly string[];
  /** Further variables that an agent must keep across a break. They are no paths, and hold no secret. */
  carried?: readonly string[];
  /** Where the sessions are, for people. */
  root(place: Place): string;
  /** Every session, with the time when it was last written. */
  list(place: Place): (SessionRef & { updatedAt: number })[];
  /** The ids of `list`, where they cost less without their times. */
  ids?(place: Place): string[];
  /** One session, or a refusal. `lastSeen` is a location that it had. */
  find(id: string, place: Place, lastSeen?: string | null): SessionRef;
  /** The folder that a session belongs to, if that can be told cheaply. */
  folder(session: SessionRef): string | undefined;
  /** When and how a session began. What cannot be read is reported as unknown. */
  origin(session: SessionRef): Promise<Origin>;
  /** The latest settings, read past any damage that cannot hide them. */
  read(session: SessionRef, wanted: Wanted): Promise<Saved>;
  /** Gives a session's title, or else its first prompt. That is conversation text: only show it. */
  titles(place: Place): (session: SessionRef) => string | undefined;
  /** Applies reported settings to a session. Undefined if it has run elsewhere since the report. */
  withReport?(saved: Saved, reported: Reported): Saved | undefined;
  /** The process that has the session open now, by the harness's own evidence. */
  holder?(id: string, place: Place): Holder | undefined;
  /** The files behind the store, for `hcn inspect --native-settings`, which checks every line. */
  files?: SessionFiles<Saved>;
}
