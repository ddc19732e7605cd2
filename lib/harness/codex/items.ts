/**
 * Turns Codex's items and token counts into events. `exec` spells their names in snake case, and
 * app-server in camel case.
 */
import { asNumber, asText, isAbsent, type JsonObject } from "../../system/json.ts";
import type { TurnEvent } from "../events.ts";

const SILENT = ["user_message", "reasoning", "hook_prompt", "plan", "todo_list"];
/** The tools that have one name in both protocols. Any other keeps the name that Codex sent. */
const TOOL_NAMES = new Map([["command_execution", "shell"], ["file_change", "file_change"]]);

function snake(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function itemEvents(item: JsonObject, completed: boolean): TurnEvent[] {
  const native = asText(item.type) ?? "unknown";
  const type = snake(native);
  if (SILENT.includes(type)) return [];
  if (type === "error") return [{ kind: "warning", message: asText(item.message) ?? "" }];
  if (type === "context_compaction") {
    return [{ kind: "compaction", state: completed ? "compacted" : "started" }];
  }
  if (type === "agent_message") {
    return completed ? [{ kind: "message", role: "assistant", text: asText(item.text) ?? "" }] : [];
  }
  const name = TOOL_NAMES.get(type) ?? native;
  const callId = asText(item.id);
  if (!completed) {
    return [{ kind: "tool", name, input: item.command ?? item.changes ?? item.arguments, callId }];
  }
  const isError = item.status === "failed" || item.status === "declined" || !isAbsent(item.error) ||
    (item.exitCode ?? item.exit_code ?? 0) !== 0;
  return [{ kind: "tool-result", name, callId, result: item, isError }];
}

export function usageEvent(total: JsonObject): TurnEvent {
  const count = (name: string): number | undefined => asNumber(total[name] ?? total[snake(name)]);
  return {
    kind: "usage",
    scope: "session",
    inputTokens: count("inputTokens"),
    outputTokens: count("outputTokens"),
    cacheReadTokens: count("cachedInputTokens"),
    cacheWriteTokens: count("cacheWriteInputTokens"),
    reasoningTokens: count("reasoningOutputTokens"),
    totalTokens: count("totalTokens"),
    inputIncludesCache: true,
  };
}
