/** File calls for which "not there" is an answer. */
import { type JsonObject, parseObject } from "./json.ts";
import { encode } from "./text.ts";

/** The result of `act`, or undefined if what it needs does not exist. */
export function ifPresent<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return undefined;
    }
    throw error;
  }
}

export function exists(path: string): boolean {
  return ifPresent(() => Deno.statSync(path)) !== undefined;
}

export function entriesOf(folder: string): Iterable<Deno.DirEntry> {
  return ifPresent(() => Deno.readDirSync(folder)) ?? [];
}

/** The real path of a folder, or undefined if `path` does not lead to one. */
export function realFolder(path: string): string | undefined {
  try {
    return Deno.statSync(path).isDirectory ? Deno.realPathSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** The JSON object in a small file; undefined if the file is missing or holds something else. */
export function readObject(path: string): JsonObject | undefined {
  return ifPresent(() => parseObject(Deno.readFileSync(path)));
}

export function remove(path: string): void {
  ifPresent(() => Deno.removeSync(path, { recursive: true }));
}

/** Replaces a file in one step. A link keeps pointing at it, and it keeps its mode. */
export function replaceFile(path: string, text: string, newMode: number): void {
  const target = ifPresent(() => Deno.realPathSync(path)) ?? path;
  const mode = ifPresent(() => Deno.statSync(target).mode) ?? newMode;
  const draft = `${target}.${Deno.pid}.tmp`;
  try {
    Deno.writeTextFileSync(draft, text, { mode: mode & 0o777 });
    using written = Deno.openSync(draft);
    written.syncSync();
    Deno.renameSync(draft, target);
  } finally {
    remove(draft);
  }
}

/** An absolute path with no control character, of at most 4096 bytes. */
export function isFolderName(path: unknown): path is string {
  return typeof path === "string" && /^\/\P{Cc}*$/u.test(path) && encode(path).length <= 4096;
}
