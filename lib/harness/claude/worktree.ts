/** Finds the worktree in which Claude has isolated a session from the main checkout. Pure. */
import { asObject, asText, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";

/** The name of a folder that is one of Claude's own worktrees. */
export function worktreeName(folder: string): string | undefined {
  return /\/\.claude\/worktrees\/([^/]+)$/.exec(folder)?.[1];
}

export interface Worktree {
  path: string;
  /** What `--worktree` takes to enter it again. */
  name: string;
}

/** The checkout that a worktree belongs to. */
export function mainCheckoutOf({ path }: Worktree): string {
  return path.slice(0, path.lastIndexOf("/.claude/worktrees/"));
}

function showsWorktree(line: Uint8Array): boolean {
  return decode(line.subarray(0, 40)).startsWith('{"type":"worktree-state"');
}

/**
 * The worktree that a session in `cwd` is isolated in, if any. `search` gives the transcript's lines
 * that `shows` picks, oldest first. It is called only if `cwd` is one of Claude's own worktrees.
 */
export function worktreeOf(
  cwd: string,
  search: (shows: (line: Uint8Array) => boolean) => Uint8Array[],
): Worktree | undefined {
  const last = worktreeName(cwd) ? search(showsWorktree).at(-1) : undefined;
  if (!last) return undefined;
  const { worktreePath, worktreeName: saved } = asObject(parseObject(last)?.worktreeSession);
  const name = asText(saved);
  return name && worktreePath === cwd ? { path: cwd, name } : undefined;
}
