/** Text that a command line names: a prompt or a record, in a file or on stdin. */
import { UsageError } from "../system/args.ts";
import { utf8 } from "../system/json.ts";
import { readAll } from "../system/lines.ts";
import { messageOf } from "../system/refusal.ts";

export const MAX_PROMPT_MIB = 16;

export function isStdin(path: string | undefined): boolean {
  return path === "-" || path === "/dev/stdin";
}

/** Reads the text, dropping a byte order mark and turning CRLF into LF. Errors call it `flag`. */
export async function readInput(flag: string, path: string, maxMiB: number): Promise<string> {
  let bytes: Uint8Array | undefined;
  try {
    bytes = await readAll(
      (isStdin(path) ? Deno.stdin : await Deno.open(path)).readable,
      maxMiB * 1024 * 1024,
    );
  } catch (error) {
    const cause = error instanceof Deno.errors.NotCapable
      ? "it is a device; pass - and pipe the text in"
      : messageOf(error);
    throw new UsageError(`${flag} cannot be read: ${cause}.`);
  }
  if (!bytes) {
    throw new UsageError(
      `${flag} is larger than ${maxMiB} MiB. Keep the bulk in a file of its own, and name that.`,
    );
  }
  try {
    // UTF-16 with no byte order mark can pass as UTF-8, so its NUL bytes are what gives it away.
    if (!bytes.includes(0)) return utf8.decode(bytes).replaceAll("\r\n", "\n");
  } catch { /* refused below */ }
  throw new UsageError(`${flag} is not UTF-8 text. Save it as UTF-8.`);
}

/** Returns the prompt, and refuses unless exactly one of `texts` and `file` gives it. */
export function onePrompt(
  texts: readonly (string | undefined)[],
  file: string | undefined,
): string | Promise<string> {
  const given = texts.filter((text) => text !== undefined);
  if (given.length + (file === undefined ? 0 : 1) !== 1) {
    throw new UsageError("Give exactly one prompt, and quote it if it has spaces.");
  }
  return file === undefined ? given[0] : readInput("--prompt-file", file, MAX_PROMPT_MIB);
}
