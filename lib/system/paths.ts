/** Paths as people and harnesses write them. */
import { resolve } from "node:path";
import { encode } from "./text.ts";

/** An absolute path with no control character, of at most 4096 bytes. */
export function isFolderName(path: unknown): path is string {
  return typeof path === "string" && /^\/\P{Cc}*$/u.test(path) && encode(path).length <= 4096;
}

/** `path` taken from `base`, with a leading `~` standing for `home`. */
export function expandPath(base: string, path: string, home: string | undefined): string {
  return resolve(base, home !== undefined && /^~(\/|$)/.test(path) ? home + path.slice(1) : path);
}
