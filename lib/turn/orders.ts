/** What a caller asks of a session, and how a line of `hcn session --json` says it. Pure. */
import { parseObject } from "../system/json.ts";

export type Prompting = { op: "send" | "answer"; id: string; text: string };
export type Order = Prompting | { op: "interrupt" | "close" };

const MAX_ID_LENGTH = 1024;

/** What is wrong with a `send` or an `answer`, if anything. The text never quotes either value. */
export function flawIn(id: unknown, text: unknown): string | undefined {
  if (typeof id !== "string" || id === "" || id.length > MAX_ID_LENGTH) {
    return `"id" must be text of 1 to ${MAX_ID_LENGTH} characters`;
  }
  return typeof text === "string" && text.trim() !== ""
    ? undefined
    : '"text" must be text that is not empty';
}

/** The order on a line, or what is wrong with it. */
export function orderOn(line: Uint8Array): Order | string {
  const fields = parseObject(line);
  if (!fields) return "it is not one JSON object in UTF-8";
  const { op, id, text } = fields;
  if (op === "interrupt" || op === "close") return { op };
  if (op !== "send" && op !== "answer") return '"op" must be send, answer, interrupt or close';
  return flawIn(id, text) ?? { op, id, text } as Prompting;
}
