/** The scripted model's side of the Messages API, which Claude Code, Pi and Grok speak. */
import type { Step } from "./model.ts";

const id = (kind: string) => `${kind}_${crypto.randomUUID().replaceAll("-", "")}`;
const blocks = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;
const isWords = (block) => block.type === "text" && !/^\s*<system-reminder>/.test(block.text);

function toolCall({ shell, tool, input }: Step, tools) {
  if (tool) return { name: tool, input };
  const { name, input_schema } = tools.find((t) => /^(bash|run_terminal_c\w+)$/i.test(t.name));
  const description = input_schema.required?.includes("description") ? "Run it" : undefined;
  return { name, input: { command: shell, description } };
}

export const messagesApi = {
  /** Grok's summaries offer tools too, but their last message is only a reminder. */
  isTurn: (body) =>
    body.tools?.length > 1 &&
    blocks(body.messages.findLast((m) => m.role === "user").content)
      .some((block) => isWords(block) || block.type === "tool_result"),

  read(body) {
    const said = body.messages.filter((m) => m.role === "user").flatMap((m) => blocks(m.content));
    const newest = said.findLastIndex(isWords);
    const results = said.slice(newest).filter((block) => block.type === "tool_result");
    const budget = body.thinking?.budget_tokens;
    return {
      effort: body.output_config?.effort ?? (budget ? `${budget} tokens` : null),
      tools: body.tools,
      prompt: said[newest]?.text ?? "",
      results: results.map((r) => blocks(r.content ?? "").map((block) => block.text).join("")),
    };
  },

  events(step: Step, body) {
    const call = (step.shell || step.tool) && toolCall(step, body.tools);
    const parts = [
      (step.say || !call) &&
      [{ type: "text", text: "" }, { type: "text_delta", text: step.say ?? "ok" }],
      call && [
        { type: "tool_use", id: id("toolu"), name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ],
    ].filter(Boolean);
    const message = {
      id: id("msg"),
      type: "message",
      role: "assistant",
      model: body.model,
      content: [],
      usage: { input_tokens: step.tokens ?? 10, output_tokens: 1 },
    };
    return [
      { type: "message_start", message },
      ...parts.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: call ? "tool_use" : "end_turn" },
        usage: { output_tokens: 5 },
      },
      { type: "message_stop" },
    ];
  },
};
