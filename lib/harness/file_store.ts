/** The store of a harness that keeps each session in a file of JSON lines. */
import { entriesOf, exists, ifPresent } from "../system/files.ts";
import { SourceFile, WIDE } from "../system/source_file.ts";
import type { Fold, SavedSession } from "./saved.ts";
import type { Place, SessionRef, SessionStore, Wanted } from "./session.ts";

/** How a harness lays out its files, and reads one. A session's location is its file's path. */
export interface SessionFiles<Saved extends SavedSession = SavedSession> {
  /** The harness opens a session by its path, so the file may lie outside the store. */
  opensByPath?: true;
  /** The one live file of a session, or a refusal. */
  locate(id: string, place: Place, maxEntries: number): string;
  /** One file for each session, judged by names alone. */
  list(place: Place, maxEntries: number): SessionRef[];
  folder(source: SourceFile): string | undefined;
  /** The latest settings, read from the end. */
  latest(source: SourceFile, id: string, wanted: Wanted): Saved | Promise<Saved>;
  /** How every line is checked, where that is supported. */
  strict?: {
    source: string;
    continuation: "native-approvals" | "resume";
    /** The reason given for a line that is not JSON. */
    malformed: "session-unavailable" | "settings-unavailable";
    fold(path: string, id: string): Fold<Saved>;
  };
}

export function fileStore<Saved extends SavedSession>(
  files: SessionFiles<Saved>,
): Pick<SessionStore<Saved>, "list" | "find" | "folder" | "read" | "files"> {
  return {
    files,
    list: (place) =>
      files.list(place, WIDE.entries).flatMap(({ id, location }) => {
        const updatedAt = ifPresent(() => Deno.lstatSync(location))?.mtime?.getTime();
        return updatedAt === undefined ? [] : { id, location, updatedAt };
      }),
    find: (id, place, lastSeen) => ({
      id,
      location: files.opensByPath && lastSeen && exists(lastSeen)
        ? lastSeen
        : files.locate(id, place, WIDE.entries),
    }),
    folder({ location }) {
      using source = new SourceFile(location, WIDE);
      return files.folder(source);
    },
    async read({ id, location }, wanted) {
      using source = new SourceFile(location, WIDE);
      return await files.latest(source, id, wanted);
    },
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
