/** Finds a thread's title for lists of sessions. */
import { asObject, asText, type JsonObject, parseObject } from "../../system/json.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { peek, within } from "../file_search.ts";
import type { Place } from "../session.ts";
import { OPENING_BYTES, wordsOf } from "../words.ts";
import { codexHome } from "./store.ts";

/** Codex adds a line to its index each time that it, or the person, names a thread. */
function namesIn(index: SourceFile): Map<unknown, string | undefined> {
  return new Map(
    index.head().map((line) => {
      const { id, thread_name } = parseObject(line) ?? {};
      return [id, asText(thread_name)];
    }),
  );
}

/**
 * The text of a person's prompt. Only event records tell it from the messages that Codex sends in
 * the user's role.
 */
function promptOf({ type, payload }: JsonObject = {}): string | undefined {
  if (type !== "event_msg") return undefined;
  const event = asObject(payload);
  const item = asObject(event.item);
  if (event.type === "user_message") return wordsOf(event.message);
  return item.type === "UserMessage" ? wordsOf(item.content) : undefined;
}

/**
 * Returns a reader of a thread's name, or else of its first prompt if the file is not compressed.
 */
export function titles(place: Place): (source: SourceFile, id: string) => string | undefined {
  const names = peek(`${codexHome(place)}/session_index.jsonl`, namesIn);
  return (source, id) =>
    names?.get(id) ||
    within(OPENING_BYTES, source.packed ? [] : source.head())
      .map((line) => promptOf(parseObject(line))).find(Boolean);
}
