/** Finds the git checkout that a folder is in, with no call to git. */
import { ifPresent, realFolder } from "./files.ts";
import { dirname, resolve } from "./paths.ts";

export interface Checkout {
  /** The folders from the checkout's root down to the one that was asked about. */
  folders: string[];
  /** The root of the main checkout, which for a worktree is another one. */
  main: string;
}

export function checkoutOf(cwd: string): Checkout | undefined {
  const folders = [cwd];
  for (let root = cwd;; folders.unshift(root = dirname(root))) {
    const git = ifPresent(() => Deno.statSync(`${root}/.git`));
    const link = git?.isFile &&
      /^gitdir: *(.+)\/\.git\/worktrees\//.exec(Deno.readTextFileSync(`${root}/.git`));
    if (git) return { folders, main: link && realFolder(resolve(root, link[1])) || root };
    if (root === "/") return undefined;
  }
}
