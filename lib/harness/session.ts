/** What every harness says about the sessions that it has saved. */
import type { Env } from "../system/environment.ts";
import { entriesOf } from "../system/files.ts";
import type { SourceFile } from "../system/source_file.ts";
import type { Fold, Reported, SavedSession } from "./saved.ts";

/** Where to look. Stores depend on variables and, in Pi, on the working folder. */
export interface Place {
  env: Env;
  cwd: string;
  /** Look at the sessions of every folder, not only those that the store keeps for `cwd`. */
  everywhere?: boolean;
}

export interface SessionFile {
  id: string;
  path: string;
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

export interface SessionStore<Saved extends SavedSession = SavedSession> {
  /** The variables that say where the store is. */
  variables: readonly string[];
  /** The harness opens a session by its path, so the file may lie outside the store. */
  opensByPath?: true;
  /** The folder that holds the sessions. */
  root(place: Place): string;
  /** The one live file of a session, or a refusal. */
  locate(id: string, place: Place, maxEntries: number): string;
  /** One file for each session, judged by names alone. */
  list(place: Place, maxEntries: number): SessionFile[];
  /** The folder that a session belongs to, if that can be told cheaply. */
  folder(source: SourceFile): string | undefined;
  /** The latest settings, read from the end and past damage that cannot hide them. */
  latest(source: SourceFile, id: string, wanted: Wanted): Saved | Promise<Saved>;
  /** The session with what its harness reported, where that is newer than the file. */
  withReport?(saved: Saved, reported: Reported): Saved;
  /** The process that has the session open now, by the harness's own evidence. */
  holder?(id: string, place: Place): Holder | undefined;
  /** Present where `hcn inspect --native-settings` is supported. */
  strict?: {
    source: string;
    continuation: "native-approvals" | "resume";
    /** The reason given for a line that is not JSON. */
    malformed: "session-unavailable" | "settings-unavailable";
    fold(path: string, id: string): Fold<Saved>;
  };
}

export class TooManyEntries extends Error {
  constructor(limit: number) {
    super(`the store has more than ${limit} directory entries`);
  }
}

/** A folder reader that counts every entry of one search against a limit. */
export function boundedListing(limit: number): (folder: string) => Deno.DirEntry[] {
  let seen = 0;
  return (folder) => {
    const entries: Deno.DirEntry[] = [];
    for (const entry of entriesOf(folder)) {
      if (++seen > limit) throw new TooManyEntries(limit);
      entries.push(entry);
    }
    return entries;
  };
}
