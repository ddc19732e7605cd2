import { dirname } from "node:path";

/** Writes a launch's files, with the folders that they need. */
export function writePrivate(files: Record<string, string> = {}): void {
  for (const [path, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(path, text, { mode: 0o600 });
  }
}
