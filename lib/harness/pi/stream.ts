/** The dialect of `pi --mode json`. RPC mode sends the same events. */
import { asList, asNumber, asObject, asText, type JsonObject } from "../../system/json.ts";
import { type Dialect, emit, type Move, type Outcome } from "../dialect.ts";
import type { FailureClass } from "../events.ts";

const EMPTY: Outcome = { status: "failed", message: "Pi ended the turn with no reply." };

/** The HTTP status in one of Pi's errors. It starts the message, or is in brackets before a colon. */
function statusIn(message: string): number | undefined {
  const [, first, bracketed] = /^(?:([45]\d\d)\b|[\w ]+\(([45]\d\d)\):)/.exec(message) ?? [];
  return Number(first ?? bracketed) || undefined;
}

function compactionEnd({ aborted, errorMessage }: JsonObject): "aborted" | "failed" | "compacted" {
  if (aborted) return "aborted";
  return errorMessage ? "failed" : "compacted";
}

export class StreamDialect implements Dialect {
  /** Pi exits 0 after a model error, so the last assistant message decides. */
  #outcome: Outcome = EMPTY;
  #started = false;

  refusedToStart(stderr: string): FailureClass | undefined {
    return !this.#started && /^No API key found for /m.test(stderr) ? "auth" : undefined;
  }

  read(event: JsonObject): Move[] {
    const call = { name: asText(event.toolName) ?? "", callId: asText(event.toolCallId) };
    switch (event.type) {
      case "session":
        return [{ type: "identity", sessionId: asText(event.id) ?? "" }];
      case "agent_start":
        this.#started = true;
        return [];
      case "message_update": {
        const { type, delta } = asObject(event.assistantMessageEvent);
        return type === "text_delta" ? [emit({ kind: "token", text: asText(delta) ?? "" })] : [];
      }
      case "message_end":
        return this.#message(asObject(event.message));
      case "tool_execution_start":
        return [emit({ kind: "tool", ...call, input: event.args })];
      case "tool_execution_end":
        return [
          emit({
            kind: "tool-result",
            ...call,
            result: event.result,
            isError: event.isError === true,
          }),
        ];
      case "compaction_start":
        return [emit({ kind: "compaction", state: "started" })];
      case "compaction_end":
        return [emit({ kind: "compaction", state: compactionEnd(event) })];
      case "agent_settled": {
        const outcome: Outcome = event.aborted === true ? { status: "interrupted" } : this.#outcome;
        this.#outcome = EMPTY;
        return [{ type: "end", outcome }];
      }
      default:
        return [];
    }
  }

  #message({ role, content, usage, stopReason, errorMessage }: JsonObject): Move[] {
    if (role !== "assistant") return [];
    if (stopReason === "error") {
      const message = asText(errorMessage) ?? "The model failed.";
      this.#outcome = { status: "failed", httpStatus: statusIn(message), message };
      return [emit({ kind: "error", message })];
    }
    const parts = asList(content).map(asObject);
    const text = parts.map((part) => part.type === "text" ? asText(part.text) : "").join("");
    this.#outcome = parts.length > 0 ? { status: "completed" } : EMPTY;
    const { input, output, cacheRead, cacheWrite, totalTokens, cost } = asObject(usage);
    return [
      ...(text ? [emit({ kind: "message", role, text })] : []),
      emit({
        kind: "usage",
        scope: "message",
        inputTokens: asNumber(input),
        outputTokens: asNumber(output),
        cacheReadTokens: asNumber(cacheRead),
        cacheWriteTokens: asNumber(cacheWrite),
        totalTokens: asNumber(totalTokens),
        costUsd: asNumber(asObject(cost).total),
        inputIncludesCache: false,
      }),
    ];
  }
}
