/** The words of a saved message, for the list of sessions that a person reads. */
import { asList, asObject, asText } from "../system/json.ts";

/** How far into a session its first prompt is looked for. */
export const OPENING_BYTES = 1024 * 1024;

/** The text of a message, whose content is either a string or a list of parts. */
export function wordsOf(content: unknown): string {
  return (asText(content) ?? asList(content).map((part) => asText(asObject(part).text)).join(" "))
    .trim();
}
