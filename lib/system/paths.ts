/** Paths as people and harnesses write them. */
import { resolve } from "node:path";

/** `path` taken from `base`, with a leading `~` standing for `home`. */
export function expandPath(base: string, path: string, home: string | undefined): string {
  return resolve(base, home !== undefined && /^~(\/|$)/.test(path) ? home + path.slice(1) : path);
}
