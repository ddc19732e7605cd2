/** Which Codex has a thread open. It holds a file lock for as long as the thread is loaded. */
import { ifPresent } from "../../system/files.ts";
import { utility } from "../../system/utility.ts";
import type { Holder } from "../session.ts";

export function lockFolder(home: string): string {
  return `${home}/thread-writer-locks`;
}

/** The pid that holds each of these locks, as far as the system tells. */
export function lockOwners(paths: readonly string[]): (number | undefined)[] {
  if (Deno.build.os !== "linux") {
    return paths.map((path) =>
      parseInt(utility("/usr/sbin/lsof", ["-t", "--", path]).stdout) || undefined
    );
  }
  const held = utility("cat", ["/proc/locks"]).stdout.matchAll(
    /^\d+: FLOCK +\w+ +WRITE +(\d+) \w+:\w+:(\d+) /gm,
  );
  const byInode = new Map(held.map(([, pid, inode]) => [Number(inode), Number(pid)]));
  return paths.map((path) =>
    byInode.get(ifPresent(() => Deno.statSync(path))?.ino ?? -1) || undefined
  );
}

export function holder(id: string, home: string): Holder | undefined {
  const path = `${lockFolder(home)}/${id}.lock`;
  using lock = ifPresent(() => Deno.openSync(path));
  return !lock || lock.tryLockSync(false) ? undefined : { pid: lockOwners([path])[0] };
}
