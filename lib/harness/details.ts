/** The text and the choices of an approval request. */
import type { JsonObject } from "../system/json.ts";
import type { NativeChoice } from "./dialect.ts";
import type { Choice } from "./events.ts";

const CHOICES = {
  once: ["Approve once", "once"],
  turn: ["Grant for this response", "turn"],
  session: ["Approve for this native session", "session"],
  rule: ["Approve and save this rule", "persistent"],
  deny: ["Deny", "deny"],
  cancel: ["Cancel this response", "cancel"],
} as const satisfies Record<string, [string, Choice["scope"]]>;

export function choice(
  id: keyof typeof CHOICES,
  answer: JsonObject,
  label: string = CHOICES[id][0],
): NativeChoice {
  return { id, label, scope: CHOICES[id][1], answer };
}

/** A labelled line. Further lines are indented, so that a value cannot pose as another field. */
export function field(label: string, value: string | undefined): string[] {
  return value ? [`${label}: ${value.replaceAll("\n", "\n  ")}`] : [];
}

/** Each line of `text` behind a diff's mark. */
export function marked(mark: "+" | "-", text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n").map((line) => mark + line);
}
