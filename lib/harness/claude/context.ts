/** Gives Claude a prompt that it keeps and does not answer, and then asks what its context holds. */
import { asNumber, asObject, asText, type JsonObject } from "../../system/json.ts";
import type { Context, Counter, CountStep } from "../context.ts";
import { asData } from "../dialect.ts";
import { controlRequest, userMessage } from "./control.ts";
import { StreamDialect } from "./stream.ts";

function countOf(usage: JsonObject): CountStep {
  const model = asText(usage.model);
  const [totalTokens, window] = [usage.totalTokens, usage.maxTokens].map(asNumber);
  if (!model || totalTokens === undefined || !window) {
    return { error: { message: "Claude's answer has no token count." } };
  }
  const threshold = usage.isAutoCompactEnabled ? asNumber(usage.autoCompactThreshold) : undefined;
  const inputLimitTokens = Math.min(window, threshold ?? window);
  return { count: { model, totalTokens, contextWindowTokens: window, inputLimitTokens } };
}

function counter(prompt: string, uuid: string): Counter {
  const stream = new StreamDialect();
  const answered = ({ request_id, subtype, response, error }: JsonObject): CountStep => {
    if (subtype !== "success") return { error: { message: asText(error) ?? "" } };
    if (request_id !== "initialize") return countOf(asObject(response));
    return { send: userMessage(asData(prompt, "/"), { uuid, shouldQuery: false }) };
  };
  return {
    first: controlRequest("initialize"),
    read(message): CountStep | undefined {
      if (message.type === "control_response") return answered(asObject(message.response));
      // Claude sends a result even for a prompt that it does not answer, once that is in the context.
      const outcome = stream.read(message).find((move) => move.type === "end")?.outcome;
      if (outcome?.status === "failed") return { error: outcome };
      return outcome && { send: controlRequest("get_context_usage") };
    },
  };
}

export const context: Context = {
  kind: "claude-control-v1",
  args: (isResume) => [
    "--input-format=stream-json",
    "--no-session-persistence",
    ...(isResume ? ["--fork-session"] : []),
  ],
  counter,
};
