/**
 * POSIX paths, as text. Every command needs these three calls of `node:path`, and loading that
 * module takes half as long as an empty `deno run`. A test holds them to its results.
 */

/** The absolute path that the parts lead to, each taken from the one before it. */
export function resolve(...parts: string[]): string {
  const start = parts.findLastIndex((part) => part.startsWith("/"));
  const fromRoot = start < 0 ? [Deno.cwd(), ...parts] : parts.slice(start);
  const names: string[] = [];
  for (const name of fromRoot.join("/").split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

export function basename(path: string): string {
  return path.split("/").findLast((name) => name !== "") ?? "";
}

export function dirname(path: string): string {
  const names = path.split("/");
  const above = names.slice(0, Math.max(names.findLastIndex((name) => name !== ""), 0)).join("/");
  return above || (path.startsWith("/") ? "/" : ".");
}

/** `path` taken from `base`, with a leading `~` standing for `home`. */
export function expandPath(base: string, path: string, home: string | undefined): string {
  return resolve(base, home !== undefined && /^~(\/|$)/.test(path) ? home + path.slice(1) : path);
}
