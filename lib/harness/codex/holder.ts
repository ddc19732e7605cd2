/**
 * Finds which Codex has a thread open, by the file lock that it holds while the thread is loaded.
 */
import { ifPresent } from "../../system/files.ts";
import { platform } from "../../system/process.ts";
import type { Holder } from "../session.ts";

export function lockFolder(home: string): string {
  return `${home}/thread-writer-locks`;
}

export function holder(id: string, home: string): Holder | undefined {
  const path = `${lockFolder(home)}/${id}.lock`;
  using lock = ifPresent(() => Deno.openSync(path));
  return !lock || lock.tryLockSync(false) ? undefined : { pid: platform.lockOwners([path])[0] };
}
