/** Looks through a folder of session files, among which may be links, strays and copies. */
import { entriesOf } from "../system/files.ts";
import { SourceFile, WIDE } from "../system/source_file.ts";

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
