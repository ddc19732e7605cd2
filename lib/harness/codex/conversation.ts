/** Turns a rollout's records into the entries of a conversation. */
import { asObject, asText, isObject, type JsonObject, parseObject } from "../../system/json.ts";
import { type Conversation, type Entry, fileConversation } from "../conversation.ts";
import { wordsOf } from "../words.ts";
import { readError } from "./errors.ts";
import { usageEvent } from "./items.ts";

function call({ name, arguments: written, input, call_id }: JsonObject): Entry {
  const args = parseObject(asText(written) ?? "");
  const tool = name === "exec_command"
    ? { name: "shell", input: args?.cmd }
    : { name: asText(name) ?? "", input: args ?? input };
  return { kind: "tool", ...tool, callId: asText(call_id) };
}

function entriesOf(record: JsonObject): Entry[] {
  const payload = asObject(record.payload);
  const { type, role, content, output, error, info } = payload;
  switch (type) {
    case "message": {
      const text = wordsOf(content);
      return [role === "assistant" ? { kind: "message", role, text } : { kind: "prompt", text }];
    }
    // This record repeats a message. A prompt has one only if a person sent it, which tells it from
    // the messages that Codex adds in the user's role.
    case "item_completed": {
      const item = asObject(payload.item);
      return item.type === "UserMessage"
        ? [{ kind: "prompt", text: wordsOf(item.content), isTyped: true }]
        : [];
    }
    case "function_call":
    case "custom_tool_call":
      return [call(payload)];
    case "function_call_output":
    case "custom_tool_call_output": {
      const isError = /^Process exited with code [1-9]/m.test(wordsOf(output).slice(0, 200));
      return [{ kind: "tool-result", callId: asText(payload.call_id), result: output, isError }];
    }
    case "token_count":
      return isObject(info) ? [usageEvent(asObject(info.total_token_usage))] : [];
    case "turn_aborted":
      return [{ kind: "end", outcome: { status: "interrupted" } }];
    case "task_complete":
      return [{
        kind: "end",
        outcome: isObject(error)
          ? { status: "failed", ...readError(error) }
          : { status: "completed" },
      }];
    default:
      return [];
  }
}

export const conversation: Conversation = fileConversation({ entriesOf });
