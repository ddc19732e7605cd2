/** A named pipe, by which one process learns that another has ended. */
import { refuse } from "./refusal.ts";
import { utility } from "./utility.ts";

/** Makes a FIFO and holds it open. Its readers see the end once this is closed, or its process dies. */
export function openFifo(path: string): Deno.FsFile {
  const made = utility("mkfifo", ["-m", "600", path]);
  if (!made.ok) {
    throw refuse(
      "launch-failed",
      `A FIFO cannot be made (${made.stderr.trim()}). Set BATON_HOME to a folder on a local disk.`,
    );
  }
  // Opened for writing alone, it would block until there is a reader.
  return Deno.openSync(path, { read: true, write: true });
}
