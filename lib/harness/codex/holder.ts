/** Which Codex has a thread open. It holds a file lock for as long as the thread is loaded. */
import { ifPresent } from "../../system/files.ts";
import { utility } from "../../system/utility.ts";
import type { Holder } from "../session.ts";

/** The pid that holds the lock, as far as the system tells. */
function lockOwner(path: string, inode: number | null): number | undefined {
  const found = Deno.build.os === "linux"
    ? new RegExp(`^\\d+: FLOCK +\\w+ +WRITE +(\\d+) \\w+:\\w+:${inode} `, "m").exec(
      utility("cat", ["/proc/locks"]).stdout,
    )
    : /^(\d+)/.exec(utility("/usr/sbin/lsof", ["-t", "--", path]).stdout);
  return Number(found?.[1]) || undefined;
}

export function holder(id: string, home: string): Holder | undefined {
  const path = `${home}/thread-writer-locks/${id}.lock`;
  using lock = ifPresent(() => Deno.openSync(path));
  if (!lock || lock.tryLockSync(false)) return undefined;
  return { pid: lockOwner(path, lock.statSync().ino) };
}
