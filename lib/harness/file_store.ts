/** The store of a harness that keeps each session in a file of JSON lines. */
import { exists, realFolder } from "../system/files.ts";
import { type SourceFile, WIDE } from "../system/source_file.ts";
import { open, peek, writtenAt } from "./file_search.ts";
import type { Fold, SavedSession } from "./saved.ts";
import type { Origin, Place, SessionRef, SessionStore, Wanted } from "./session.ts";

/** How a harness lays out its files, and reads one. A session's location is its file's path. */
export interface SessionFiles<Saved extends SavedSession = SavedSession> {
  /** The harness opens a session by its path, so the file may lie outside the store. */
  opensByPath?: true;
  /** The one live file of a session, or a refusal. */
  locate(id: string, place: Place, maxEntries: number): string;
  /** One file for each session. A file is opened only if the names alone cannot decide. */
  list(place: Place, maxEntries: number): SessionRef[];
  folder(source: SourceFile): string | undefined;
  /** When and how it began, as far as its first records say. */
  origin(source: SourceFile): Partial<Origin> | Promise<Partial<Origin>>;
  titles(place: Place): (source: SourceFile, id: string) => string | undefined;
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

/** The place with its folder's real path, which is how harnesses name a folder. */
function real(place: Place): Place {
  return { ...place, cwd: realFolder(place.cwd) ?? place.cwd };
}

export function fileStore<Saved extends SavedSession>(
  files: SessionFiles<Saved>,
): Pick<
  SessionStore<Saved>,
  "list" | "ids" | "find" | "folder" | "origin" | "titles" | "read" | "files"
> {
  return {
    files,
    list: (place) =>
      files.list(real(place), WIDE.entries).flatMap(({ id, location }) => {
        const updatedAt = writtenAt(location);
        return updatedAt === undefined ? [] : { id, location, updatedAt };
      }),
    ids: (place) => files.list(real(place), WIDE.entries).map(({ id }) => id),
    find: (id, place, lastSeen) => ({
      id,
      location: files.opensByPath && lastSeen && exists(lastSeen)
        ? lastSeen
        : files.locate(id, real(place), WIDE.entries),
    }),
    folder({ location }) {
      using source = open(location);
      return files.folder(source);
    },
    async origin({ location }) {
      try {
        using source = open(location);
        const { startedAt = null, mode = "unknown" } = await files.origin(source);
        return { startedAt, mode };
      } catch {
        return { startedAt: null, mode: "unknown" };
      }
    },
    titles(place) {
      const titleOf = files.titles(place);
      return ({ id, location }) => peek(location, (source) => titleOf(source, id));
    },
    async read({ id, location }, wanted) {
      using source = open(location);
      return { ...await files.latest(source, id, wanted), location };
    },
  };
}
