/** The store of a harness that keeps each session in a file of JSON lines. */
import { entriesOf, exists, realFolder } from "../system/files.ts";
import { SourceFile, WIDE } from "../system/source_file.ts";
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

/** When the file that `path` leads to was last written. Undefined if it leads to no file. */
export function writtenAt(path: string): number | undefined {
  try {
    const { isFile, mtime } = Deno.statSync(path);
    return isFile ? mtime?.getTime() : undefined;
  } catch {
    return undefined;
  }
}

/** Opens a session's file as its harness does, through a link if it is one. */
export function open(path: string): SourceFile {
  return new SourceFile(Deno.lstatSync(path).isSymlink ? Deno.realPathSync(path) : path, WIDE);
}

/** Looks into a file that may not be a session. Returns undefined if it cannot be read. */
export function peek<T>(path: string, look: (source: SourceFile) => T): T | undefined {
  try {
    using source = open(path);
    return look(source);
  } catch {
    return undefined;
  }
}

/** The first of these lines, up to and including the one that takes their total past `bytes`. */
export function* within(bytes: number, lines: Iterable<Uint8Array>): Generator<Uint8Array> {
  for (const line of lines) {
    yield line;
    bytes -= line.length + 1;
    if (bytes < 0) return;
  }
}

/**
 * Narrows the candidate files of one session by each test in turn, skipping a test that none
 * passes. Paths that lead to the same file through links count as one.
 */
export function preferred(paths: string[], tests: ((path: string) => boolean)[]): string[] {
  if (paths.length < 2) return paths;
  const left = tests.reduce((rivals, test) => {
    const passed = rivals.filter(test);
    return passed.length > 0 ? passed : rivals;
  }, paths.filter((path) => writtenAt(path) !== undefined));
  return [...new Map(left.map((path) => [Deno.realPathSync(path), path])).values()];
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

export class TooManyEntries extends Error {
  constructor(limit: number) {
    super(`the store has more than ${limit} directory entries`);
  }
}

/**
 * A folder reader that counts every entry of one search against a limit. Only the store's `root`
 * must be readable. An unreadable folder below it is skipped, so that it cannot fail the search.
 */
export function boundedListing(limit: number, root: string): (folder: string) => Deno.DirEntry[] {
  let seen = 0;
  return (folder) => {
    const entries: Deno.DirEntry[] = [];
    try {
      for (const entry of entriesOf(folder)) {
        if (++seen > limit) throw new TooManyEntries(limit);
        entries.push(entry);
      }
    } catch (error) {
      if (folder === root || error instanceof TooManyEntries) throw error;
    }
    return entries;
  };
}
