/** The prompt of a command line, wherever it was given. */
import { UsageError } from "../system/args.ts";
import { utf8 } from "../system/json.ts";
import { readAll } from "../system/lines.ts";
import { messageOf } from "../system/refusal.ts";

const MAX_PROMPT_BYTES = 16 * 1024 * 1024;

async function readPromptFile(path: string): Promise<string> {
  let bytes: Uint8Array | undefined;
  try {
    const source = path === "-" || path === "/dev/stdin" ? Deno.stdin : await Deno.open(path);
    bytes = await readAll(source.readable, MAX_PROMPT_BYTES);
  } catch (error) {
    const cause = error instanceof Deno.errors.NotCapable
      ? "it is a device; pass - and pipe the text in"
      : messageOf(error);
    throw new UsageError(`--prompt-file cannot be read: ${cause}.`);
  }
  if (!bytes) {
    throw new UsageError(
      "The prompt is larger than 16 MiB. Name the file in a short prompt instead.",
    );
  }
  try {
    // UTF-16 without a byte order mark is valid UTF-8, but for its NULs.
    if (!bytes.includes(0)) return utf8.decode(bytes).replaceAll("\r\n", "\n");
  } catch { /* refused below */ }
  throw new UsageError("--prompt-file is not UTF-8 text. Save it as UTF-8.");
}

/** The one prompt among `texts` and `file`. */
export function onePrompt(
  texts: readonly (string | undefined)[],
  file: string | undefined,
): string | Promise<string> {
  const given = texts.filter((text) => text !== undefined);
  if (given.length + (file === undefined ? 0 : 1) !== 1) {
    throw new UsageError("Give exactly one prompt, and quote it if it has spaces.");
  }
  return file === undefined ? given[0] : readPromptFile(file);
}
