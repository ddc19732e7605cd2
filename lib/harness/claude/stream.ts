/** The dialect of `claude -p --output-format stream-json`. */
import {
  asList,
  asNumber,
  asObject,
  asText,
  isAbsent,
  type JsonObject,
} from "../../system/json.ts";
import { type Dialect, emit, failed, type Move } from "../dialect.ts";
import type { FailureClass } from "../events.ts";

/** Claude's error codes that say more than the HTTP status does, or that come without one. */
const CODES = new Map<unknown, FailureClass>([
  ["connection_failed", "transport"],
  ["rate_limit", "rate-limit"],
  ["billing_error", "quota"],
  ["authentication_failed", "auth"],
  ["model_not_found", "unavailable"],
  ["server_error", "unavailable"],
]);

export function blocksOf(message: JsonObject): JsonObject[] {
  return asList(asObject(message.message).content).map(asObject);
}

export class StreamDialect implements Dialect {
  #blocked = false;
  /** The `error` of the newest assistant message. The result does not repeat it. */
  #code: unknown;
  /** What the earlier turns of this process have cost. A result gives only the total. */
  #cost = 0;

  read(message: JsonObject): Move[] {
    if (!isAbsent(message.parent_tool_use_id)) return [];
    switch (message.type) {
      case "system":
        this.#blocked ||= asObject(message.prompt_submit_outcome).kind === "blocked_by_hook";
        if (message.subtype === "compact_boundary") {
          return [emit({ kind: "compaction", state: "compacted" })];
        }
        return message.subtype === "init"
          ? [{ type: "identity", sessionId: asText(message.session_id) ?? "" }]
          : [];
      case "stream_event": {
        const { type, text } = asObject(asObject(message.event).delta);
        return type === "text_delta" ? [emit({ kind: "token", text: asText(text) ?? "" })] : [];
      }
      case "assistant":
        this.#code = message.error;
        // Claude sends an API error as a synthetic reply. It is skipped, because the result reports it too.
        return asObject(message.message).model === "<synthetic>"
          ? []
          : blocksOf(message).flatMap(said);
      case "user":
        return blocksOf(message).filter(({ type }) => type === "tool_result").map((block) =>
          emit({
            kind: "tool-result",
            callId: asText(block.tool_use_id),
            result: block.content,
            isError: block.is_error === true,
          })
        );
      case "result":
        return this.#result(message);
      default:
        return [];
    }
  }

  #result(message: JsonObject): Move[] {
    const total = asNumber(message.total_cost_usd);
    const moves = [
      usage({ ...message, total_cost_usd: total && total - this.#cost }, "turn"),
      ...asList(message.permission_denials).map(denial),
      this.#end(message),
    ];
    this.#cost = total ?? this.#cost;
    this.#blocked = false;
    this.#code = undefined;
    return moves;
  }

  #end(message: JsonObject): Move {
    const { is_error, subtype, result, errors, terminal_reason } = message;
    // A blocked prompt is reported as a success.
    if (this.#blocked) return failed("A Claude hook blocked the prompt.");
    if (asText(terminal_reason)?.startsWith("aborted")) {
      return { type: "end", outcome: { status: "interrupted" } };
    }
    if (!is_error && subtype === "success") {
      return { type: "end", outcome: { status: "completed" } };
    }
    // In this case `result` holds the model's own answer, so it cannot serve as the failure's message.
    if (
      terminal_reason === "completed" && !this.#code &&
      asList(message.permission_denials).length > 0
    ) {
      return failed("Claude could not check a tool call that needed approval, and denied it.", {
        kind: "task",
      });
    }
    const text = asText(result) || asList(errors).join("; ") || `Claude ended with ${subtype}.`;
    if (subtype === "error_max_turns") return failed(text, { kind: "budget" });
    // Claude reports its own exceptions here too, and their text is crash output.
    if (subtype === "error_during_execution") return failed(text, { kind: "task" });
    return failed(text, {
      kind: CODES.get(message.api_error) ?? CODES.get(this.#code),
      httpStatus: asNumber(message.api_error_status),
    });
  }
}

function said(block: JsonObject): Move[] {
  if (block.type === "text") {
    return [emit({ kind: "message", role: "assistant", text: asText(block.text) ?? "" })];
  }
  if (block.type !== "tool_use") return [];
  return [
    emit({
      kind: "tool",
      name: asText(block.name) ?? "",
      input: block.input,
      callId: asText(block.id),
    }),
  ];
}

function denial(denied: unknown): Move {
  const tool = asText(asObject(denied).tool_name) ?? "a tool";
  return emit({
    kind: "error",
    message: `${tool} was not allowed to run.`,
    denial: { tool, reason: "permission" },
  });
}

export function usage(result: JsonObject, scope: "message" | "turn"): Move {
  const counts = asObject(result.usage);
  return emit({
    kind: "usage",
    scope,
    inputTokens: asNumber(counts.input_tokens),
    outputTokens: asNumber(counts.output_tokens),
    cacheReadTokens: asNumber(counts.cache_read_input_tokens),
    cacheWriteTokens: asNumber(counts.cache_creation_input_tokens),
    costUsd: asNumber(result.total_cost_usd),
    inputIncludesCache: false,
  });
}
