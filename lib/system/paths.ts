/** POSIX paths. Importing `node:path` would add half of an empty `deno run` to every command. */
import { encode } from "./text.ts";

/** An absolute path with no control character, of at most 4096 bytes. */
export function isFolderName(path: unknown): path is string {
  return typeof path === "string" && /^\/\P{Cc}*$/u.test(path) && encode(path).length <= 4096;
}

/** `path` taken from `base`, with a leading `~` as `home` if one is given. */
export function resolve(base: string, path: string, home?: string): string {
  if (home !== undefined && /^~(\/|$)/.test(path)) return home + path.slice(1);
  return path.startsWith("/") ? path : `${base}/${path}`;
}

export function dirname(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

export function basename(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
