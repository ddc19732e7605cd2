/** A named pipe, by which one process learns that another has ended. */
import type { Reason } from "./reasons.ts";
import { refuse } from "./refusal.ts";
import { utility } from "./utility.ts";

/** `reason` is the code to refuse with if it cannot be made. */
export function makeFifo(path: string, reason: Reason): void {
  const made = utility("mkfifo", ["-m", "600", path]);
  if (made.ok) return;
  throw refuse(
    reason,
    `A FIFO cannot be made (${made.stderr.trim()}). Set BATON_HOME to a folder on a local disk.`,
  );
}

/** Makes a FIFO and holds it open. Its readers see the end once this is closed, or its process dies. */
export function openFifo(path: string): Deno.FsFile {
  makeFifo(path, "launch-failed");
  // Opened for writing alone, it would block until there is a reader.
  return Deno.openSync(path, { read: true, write: true });
}
