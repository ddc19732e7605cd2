/** Finds the title under which a Claude session is listed. */
import { asObject, asText, type JsonObject, parseObject } from "../../system/json.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { within } from "../file_search.ts";
import { OPENING_BYTES, wordsOf } from "../words.ts";
import { ENDING_BYTES } from "./store.ts";

/** What the person typed. Claude's own messages, commands among them, start with a tag. */
function promptOf({ type, message, isMeta, isSidechain }: JsonObject = {}): string | undefined {
  if (type !== "user" || isMeta || isSidechain) return undefined;
  const words = wordsOf(asObject(message).content);
  return /^<(command-|local-command-|bash-|system-reminder)/.test(words)
    ? undefined
    : words.replace(/<\/?pasted_content[^>]*>/g, "").trim();
}

/** The name that the person gave it, or else the one that Claude did, or else its first prompt. */
export function titleOf(source: SourceFile): string | undefined {
  const ending = [...within(ENDING_BYTES, source.tail()).map((line) => parseObject(line))];
  const newest = (key: string): string | undefined =>
    ending.map((record) => asText(record?.[key])).find(Boolean);
  return newest("customTitle") ?? newest("aiTitle") ??
    within(OPENING_BYTES, source.head()).map((line) => promptOf(parseObject(line))).find(Boolean);
}
