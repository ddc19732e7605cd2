/** The scripted model's side of the Responses API, which Codex speaks. */
import type { Step } from "./model.ts";

const id = (kind: string) => `${kind}_${crypto.randomUUID().slice(0, 13)}`;
const text = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** Codex books 70 tokens of this against a goal: uncached input plus output. */
const usageOf = ({ tokens = 100 }: Step) => ({
  input_tokens: tokens,
  input_tokens_details: { cached_tokens: 40 },
  output_tokens: 10,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: tokens + 10,
});

/** The models of Codex's catalogue get their tools as input, and call most of them from a script. */
const offered = (body) =>
  body.tools ?? body.input.findLast((item) => item.type === "additional_tools")?.tools ?? [];
const callsByScript = (body) => !body.tools;

function toolCall({ shell, escalate, rule, tool, namespace, input }: Step, body) {
  const outside = escalate && {
    sandbox_permissions: "require_escalated",
    justification: "This needs to write outside the sandbox.",
    prefix_rule: rule,
  };
  const [name, args] = tool ? [tool, input] : ["exec_command", { cmd: shell, ...outside }];
  const call = { call_id: id("call"), namespace };
  if (!callsByScript(body)) {
    return { ...call, type: "function_call", name, arguments: JSON.stringify(args) };
  }
  const result = `await tools.${namespace ? `${namespace}__` : ""}${name}(${JSON.stringify(args)})`;
  const script = `const result = ${result}; text(result.output ?? result);`;
  return { ...call, namespace: "functions", type: "custom_tool_call", name: "exec", input: script };
}

export const responsesApi = {
  isTurn: (body) => offered(body).length > 0 && !body.text?.format,

  read(body) {
    const newest = body.input.findLastIndex((item) => item.role === "user");
    const outputs = body.input.slice(newest).filter((item) => item.call_id && "output" in item);
    return {
      effort: body.reasoning?.effort ?? null,
      tools: offered(body).flatMap((tool) => tool.name === "functions" ? tool.tools : tool),
      prompt: text(body.input[newest]?.content),
      results: outputs.map((item) => text(item.output)),
    };
  },

  events(step: Step, body) {
    const response = { id: id("resp") };
    const words = step.say ?? "ok";
    const message = { type: "message", role: "assistant", id: id("msg"), content: [] };
    const output = step.shell || step.tool
      ? [{ type: "response.output_item.done", item: toolCall(step, body) }]
      : [
        { type: "response.output_item.added", item: message },
        { type: "response.output_text.delta", delta: words },
        {
          type: "response.output_item.done",
          item: { ...message, content: [{ type: "output_text", text: words }] },
        },
      ];
    return [
      { type: "response.created", response },
      ...output,
      { type: "response.completed", response: { ...response, usage: usageOf(step) } },
    ];
  },
};
