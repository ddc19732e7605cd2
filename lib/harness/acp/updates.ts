/** The `session/update` notifications of one turn, as events. Pure. */
import { asNumber, asObject, asText, type JsonObject } from "../../system/json.ts";
import type { TurnEvent } from "../events.ts";

export class Updates {
  #message: { id: unknown; text: string } | undefined;
  /** By id, the calls that have not ended. A call's input is whole only once it is no longer pending. */
  #calls = new Map<string, { name: string; input?: unknown; isShown?: boolean }>();

  read(update: JsonObject): TurnEvent[] {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return this.#chunk(update.messageId, asText(asObject(update.content).text) ?? "");
      case "tool_call":
      case "tool_call_update":
        return [...this.flush(), ...this.#call(update)];
      default:
        return [];
    }
  }

  /** Ends the message whose pieces have come so far, and returns it. The protocol marks no such end. */
  flush(): TurnEvent[] {
    const { text = "" } = this.#message ?? {};
    this.#message = undefined;
    return text === "" ? [] : [{ kind: "message", role: "assistant", text }];
  }

  #chunk(id: unknown, text: string): TurnEvent[] {
    const ended = id === this.#message?.id ? [] : this.flush();
    this.#message ??= { id, text: "" };
    this.#message.text += text;
    return [...ended, { kind: "token", text }];
  }

  #call(
    { toolCallId, title, status = "pending", rawInput, rawOutput, content }: JsonObject,
  ): TurnEvent[] {
    const callId = String(toolCallId);
    const call = this.#calls.getOrInsert(callId, { name: asText(title) ?? "" });
    call.input = rawInput ?? call.input;
    if (status === "pending") return [];
    const { name, input, isShown } = call;
    const events: TurnEvent[] = isShown ? [] : [{ kind: "tool", name, input, callId }];
    call.isShown = true;
    if (status === "in_progress") return events;
    this.#calls.delete(callId);
    return [...events, {
      kind: "tool-result",
      name,
      callId,
      result: rawOutput ?? content,
      isError: status === "failed",
    }];
  }
}

export function usageEvent(usage: JsonObject): TurnEvent {
  return {
    kind: "usage",
    scope: "turn",
    inputTokens: asNumber(usage.inputTokens),
    outputTokens: asNumber(usage.outputTokens),
    cacheReadTokens: asNumber(usage.cachedReadTokens),
    cacheWriteTokens: asNumber(usage.cachedWriteTokens),
    reasoningTokens: asNumber(usage.thoughtTokens),
    totalTokens: asNumber(usage.totalTokens),
    inputIncludesCache: false,
  };
}
