/** A transcript's records as a conversation. Its messages are those of the headless stream. */
import { asNumber, asObject, asText, type JsonObject } from "../../system/json.ts";
import { type Conversation, type Entry, fileConversation } from "../conversation.ts";
import { emitted } from "../dialect.ts";
import { wordsOf } from "../words.ts";
import { StreamDialect, usage } from "./stream.ts";
import { nodeOf } from "./transcript.ts";

function entriesOf(record: JsonObject): Entry[] {
  const { type, subtype, origin, isSidechain, isApiErrorMessage, apiErrorStatus } = record;
  const attachment = asObject(record.attachment);
  const text = wordsOf(asObject(record.message).content);
  if (isSidechain) return [];
  if (attachment.type === "queued_command") {
    return [{
      kind: "prompt",
      text: wordsOf(attachment.prompt),
      isTyped: asObject(attachment.origin).kind === "human",
    }];
  }
  if (subtype === "turn_duration") return [{ kind: "end", outcome: { status: "completed" } }];
  if (isApiErrorMessage) {
    const httpStatus = asNumber(apiErrorStatus);
    return [{ kind: "end", outcome: { status: "failed", message: text, httpStatus } }];
  }
  if (type !== "user" || text === "") {
    const message = asObject(record.message);
    const used = message.stop_reason ? [usage(message, "message")] : [];
    return emitted([...new StreamDialect().read(record), ...used]);
  }
  const isTyped = asText(asObject(origin).kind) !== undefined;
  return !isTyped && text.startsWith("[Request interrupted by user")
    ? [{ kind: "end", outcome: { status: "interrupted" } }]
    : [{ kind: "prompt", text, isTyped }];
}

export const conversation: Conversation = fileConversation({ lagMs: 300, entriesOf, nodeOf });
