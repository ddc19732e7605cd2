/** Finds the title under which a Pi session is listed. */
import { asObject, asText, parseObject } from "../../system/json.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { decode } from "../../system/text.ts";
import { within } from "../file_search.ts";
import { OPENING_BYTES, wordsOf } from "../words.ts";

function nameIn(line: Uint8Array): string | undefined {
  const isInfo = decode(line.subarray(0, 32)).startsWith('{"type":"session_info"');
  return isInfo ? asText(parseObject(line)?.name) : undefined;
}

function promptIn(line: Uint8Array): string | undefined {
  const { role, content } = asObject(parseObject(line)?.message);
  return role === "user" ? wordsOf(content) : undefined;
}

/** Its newest name, if that was given near either end of the file, or else its first prompt. */
export function titleOf(source: SourceFile): string | undefined {
  const opening = (): Generator<Uint8Array> => within(OPENING_BYTES, source.head());
  const name =
    within(OPENING_BYTES, source.tail()).map(nameIn).find((name) => name !== undefined) ??
      [...opening().map(nameIn)].findLast((name) => name !== undefined);
  return name || opening().map(promptIn).find(Boolean);
}
