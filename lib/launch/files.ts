/** Writes the files that a launch needs, so that only their owner can read them. */
import { dirname } from "../system/paths.ts";

/** Writes each file, by its path, with the folders that it needs. */
export function writePrivate(files: Record<string, string> = {}): void {
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(path, text, { mode: 0o600 });
  }
}
