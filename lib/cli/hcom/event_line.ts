/** An event as one line for a person. Pure. */
import type { AgentEvent } from "../../agent/events.ts";
import { visibleLine } from "../../system/text.ts";

/** The keys of an event's data that are not listed in the line's parentheses. */
const LEFT_OUT =
  /^(action|process_id|pid|snapshot|status|mode|previous|sender_kind|decision_id|text)$/;
const MOST_TEXT = 200;

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.map(shown).join(", ");
  if (typeof value !== "object") return String(value);
  const entries = Object.entries(value ?? {});
  const isFlat = entries.every(([, part]) => typeof part !== "object" || part === null);
  return isFlat ? entries.map((pair) => pair.join(" ")).join(" ") : JSON.stringify(value);
}

/** `time` is the event's time, already formatted in the reader's time zone. */
export function eventLine({ type, instance, data }: AgentEvent, time: string): string {
  const what = type === "life" || type === "activity" ? data.action : `${type} ${data.action}`;
  const facts = Object.entries(data)
    .filter(([key, value]) => !LEFT_OUT.test(key) && value !== null && shown(value) !== "")
    .map(([key, value]) => `${key.replace(/_id$/, "").replaceAll("_", " ")} ${shown(value)}`);
  const text = typeof data.text === "string"
    ? `: ${data.text.slice(0, MOST_TEXT)}${data.text.length > MOST_TEXT ? "…" : ""}`
    : "";
  return visibleLine(
    `${time}  ${instance}  ${what}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}${text}`,
  );
}
