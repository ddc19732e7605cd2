/** Writes to stdout and stderr. */
import { encode, visible } from "./text.ts";

function writeAll(sink: { writeSync(bytes: Uint8Array): number }, text: string): void {
  const bytes = encode(text);
  for (let at = 0; at < bytes.length;) at += sink.writeSync(bytes.subarray(at));
}

/** One line on stdout. Throws `BrokenPipe` once the reader has gone. */
export function print(line: string): void {
  writeAll(Deno.stdout, line + "\n");
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Writes to stdout without holding up timers and signals behind a slow reader. */
export async function stream(text: string): Promise<void> {
  const bytes = encode(text);
  for (let at = 0; at < bytes.length;) at += await Deno.stdout.write(bytes.subarray(at));
}

/** Exact text on stderr. A terminal that has hung up is no reason to stop working. */
export function draw(text: string): void {
  try {
    writeAll(Deno.stderr, text);
  } catch { /* nobody is left to tell */ }
}

/** One message for a person, on stderr. */
export function tell(message: string): void {
  draw(visible(message) + "\n");
}
