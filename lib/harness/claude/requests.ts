/** Turns Claude's `can_use_tool` requests into what a person is shown. */
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { choice, field, marked } from "../details.ts";
import type { NativeRequest } from "../dialect.ts";

export function reply(requestId: unknown, response: JsonObject): JsonObject {
  return {
    type: "control_response",
    response: { subtype: "success", request_id: requestId, response },
  };
}

/**
 * A tool call's category, the lines for the inputs that have a special layout, and its other
 * inputs.
 */
function action(
  tool: string,
  input: JsonObject,
): [NativeRequest["category"], string[], JsonObject] {
  const {
    command,
    description,
    file_path: path,
    content,
    old_string: before,
    new_string: after,
    ...rest
  } = input;
  if (tool === "Bash" && typeof command === "string") {
    const { command: _, description: __, ...others } = input;
    return [
      "command",
      [...field("Command", command), ...field("Reason", asText(description))],
      others,
    ];
  }
  if (tool === "Write" && typeof content === "string") {
    return [
      "file-change",
      [...field("Write the whole of", asText(path)), ...marked("+", content)],
      rest,
    ];
  }
  if (tool === "Edit" && typeof before === "string" && typeof after === "string") {
    return ["file-change", [
      ...field("Change", asText(path)),
      ...marked("-", before),
      ...marked("+", after),
    ], rest];
  }
  return ["permissions", field("Tool", tool), input];
}

/**
 * A request's details and choices. `lasts` says how long a grant for Claude's session will really
 * hold. Each choice's answer is a bare decision, in the form that a hook returns.
 */
export function describeRequest(
  request: JsonObject,
  cwd: string,
  lasts: "turn" | "session",
): Omit<NativeRequest, "turnId"> {
  const input = asObject(request.input);
  const [category, lines, rest] = action(asText(request.tool_name) ?? "unknown", input);
  // Only rules are offered. Claude also suggests a wider mode, which the session would then record.
  const rules = asList(request.permission_suggestions).map(asObject)
    .filter(({ type, behavior }) => type === "addRules" && behavior === "allow")
    .flatMap((suggestion) => asList(suggestion.rules).map(asObject))
    .map(({ toolName, ruleContent }) => ({ toolName, ruleContent }));
  const covered = rules.map(({ toolName, ruleContent }) =>
    ruleContent ? `${toolName}(${ruleContent})` : toolName
  ).join(", ");
  const allow = { behavior: "allow", updatedInput: input };
  const allowWithRules = (destination: string): JsonObject => ({
    ...allow,
    updatedPermissions: [{ type: "addRules", rules, behavior: "allow", destination }],
  });
  const deny = { behavior: "deny", message: "The user denied this." };
  const span = lasts === "turn" ? "response" : lasts;
  return {
    category,
    details: [
      ...lines,
      ...Object.entries(rest).flatMap(([name, value]) =>
        field("Input", `${name} = ${JSON.stringify(value)}`)
      ),
      ...field("Folder", cwd),
      ...field(`For this ${span}`, covered && `allow ${covered} until the ${span} ends`),
      ...field(
        "Saved rule",
        covered && `allow ${covered} from now on, in .claude/settings.local.json`,
      ),
    ].join("\n"),
    choices: [
      choice("once", allow),
      ...(covered
        ? [
          choice(lasts, allowWithRules("session")),
          choice("rule", allowWithRules("localSettings")),
        ]
        : []),
      choice("deny", deny),
      choice("cancel", { ...deny, interrupt: true }),
    ],
  };
}

export function readRequest(
  requestId: unknown,
  request: JsonObject,
  cwd: string,
  turnId: string,
): NativeRequest {
  // A grant for the session dies with its process, which here is one response.
  const { choices, ...shown } = describeRequest(request, cwd, "turn");
  return {
    turnId,
    ...shown,
    choices: choices.map((offered) => ({ ...offered, answer: reply(requestId, offered.answer) })),
  };
}
