/** Compares sandboxes by what they let a command do. Pure. */
import { basename, dirname } from "../../system/paths.ts";
import { PROTECTED, type Rules, type Sandbox } from "./sandbox.ts";

const RANK: Record<string, number> = { deny: 0, read: 1, write: 2 };
const SPECIAL: Record<string, string> = { ":root": "/", ":slash_tmp": "/tmp" };

const isGlob = (path: string): boolean => /[*?[]/.test(path);

/** The rank of the access that `rules` give to `path`, by its own rule or its nearest parent's. */
function accessAt(rules: Rules, path: string): number {
  if (Object.hasOwn(rules, path)) return RANK[rules[path]];
  if (path === "/") return RANK.deny;
  const parent = path.startsWith("/") ? dirname(path) : "/";
  const isProtected = parent !== "/" && rules[parent] === "write" &&
    PROTECTED.test(`/${basename(path)}`);
  return isProtected ? RANK.read : accessAt(rules, parent);
}

function withRealPaths(rules: Rules): Rules {
  return Object.fromEntries(
    Object.entries(rules).map(([path, access]) => [SPECIAL[path] ?? path, access]),
  );
}

function reachOf(sandbox: Sandbox): { rules: Rules; network: boolean } | undefined {
  if (sandbox.mode === "unknown" || sandbox.mode === "danger-full-access") return undefined;
  if (sandbox.mode === "read-only") return { rules: { "/": "read" }, network: false };
  return { rules: withRealPaths(sandbox.rules), network: sandbox.network };
}

/** Whether `outer` provably allows all that `inner` does. */
export function contains(outer: Sandbox, inner: Sandbox): boolean {
  if (outer.mode === "danger-full-access") return true;
  const [wide, narrow] = [reachOf(outer), reachOf(inner)];
  if (!wide || !narrow || (narrow.network && !wide.network)) return false;
  return Object.keys({ ...wide.rules, ...narrow.rules }).every((path) =>
    // A pattern can only deny, so `inner` must have each pattern that `outer` has.
    isGlob(path)
      ? !(path in wide.rules) || path in narrow.rules
      : accessAt(narrow.rules, path) <= accessAt(wide.rules, path)
  );
}

/** The narrowest access that `rules` give to any of `paths`. A pattern counts as denied. */
export function leastAccess(rules: Rules, paths: readonly string[]): string {
  const real = withRealPaths(rules);
  const ranks = paths.map((path) =>
    isGlob(path) ? RANK.deny : accessAt(real, SPECIAL[path] ?? path)
  );
  return Object.keys(RANK)[Math.min(...ranks)];
}
