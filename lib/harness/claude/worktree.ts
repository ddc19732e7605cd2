/** A session that Claude has isolated in a worktree may not touch the main checkout. Pure. */
import { asObject, asText, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";

const OWN_WORKTREE = /\/\.claude\/worktrees\/[^/]+$/;

export interface Worktree {
  path: string;
  /** What `--worktree` takes to enter it again. */
  name: string;
}

function showsWorktree(line: Uint8Array): boolean {
  return decode(line.subarray(0, 40)).startsWith('{"type":"worktree-state"');
}

/** `search` gives the lines that a test picks, oldest first. Only a folder of Claude's own costs one. */
export function worktreeOf(
  cwd: string,
  search: (shows: (line: Uint8Array) => boolean) => Uint8Array[],
): Worktree | undefined {
  const last = OWN_WORKTREE.test(cwd) ? search(showsWorktree).at(-1) : undefined;
  const { worktreePath, worktreeName } = asObject(last && parseObject(last)?.worktreeSession);
  const name = asText(worktreeName);
  return name && worktreePath === cwd ? { path: cwd, name } : undefined;
}
