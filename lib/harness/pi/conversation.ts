/** A session's entries as a conversation. Its messages are those of the headless stream. */
import { asObject, asText, type JsonObject } from "../../system/json.ts";
import { type Conversation, type Entry, fileConversation } from "../conversation.ts";
import { emitted } from "../dialect.ts";
import { wordsOf } from "../words.ts";
import { entryOf } from "./entries.ts";
import { StreamDialect } from "./stream.ts";

function toolCalls(content: unknown): Entry[] {
  return [content].flat().map(asObject).filter(({ type }) => type === "toolCall").map((call) => ({
    kind: "tool",
    name: asText(call.name) ?? "",
    callId: asText(call.id),
    input: call.arguments,
  }));
}

function entriesOf(record: JsonObject): Entry[] {
  if (record.type === "custom_message") return [{ kind: "prompt", text: wordsOf(record.content) }];
  const message = asObject(record.message);
  const { role, content, stopReason, toolName, toolCallId, isError } = message;
  if (role === "user") return [{ kind: "prompt", text: wordsOf(content), isTyped: true }];
  if (role === "toolResult") {
    const call = { name: asText(toolName), callId: asText(toolCallId) };
    return [{ kind: "tool-result", ...call, result: { content }, isError: isError === true }];
  }
  const said = emitted(new StreamDialect().read({ type: "message_end", message }));
  // Pi may try again after an error, so that ends no turn.
  if (role !== "assistant" || stopReason === "error") return said;
  if (stopReason === "toolUse") return [...said, ...toolCalls(content)];
  const status = stopReason === "aborted" ? "interrupted" : "completed";
  return [...said, { kind: "end", outcome: { status } }];
}

export const conversation: Conversation = fileConversation({
  entriesOf,
  nodeOf: (record) => "parentId" in record ? entryOf(record) : undefined,
});
