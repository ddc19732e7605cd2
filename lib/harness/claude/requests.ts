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

/** The lines for the inputs that have a form of their own, and the inputs that are left. */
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

export function readRequest(
  requestId: unknown,
  request: JsonObject,
  cwd: string,
  turnId: string,
): NativeRequest {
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
  const lasting = (destination: string): JsonObject =>
    reply(requestId, {
      ...allow,
      updatedPermissions: [{ type: "addRules", rules, behavior: "allow", destination }],
    });
  const deny = { behavior: "deny", message: "The user denied this." };
  return {
    turnId,
    category,
    details: [
      ...lines,
      ...Object.entries(rest).flatMap(([name, value]) =>
        field("Input", `${name} = ${JSON.stringify(value)}`)
      ),
      ...field("Folder", cwd),
      ...field("For this response", covered && `allow ${covered} until the response ends`),
      ...field(
        "Saved rule",
        covered && `allow ${covered} from now on, in .claude/settings.local.json`,
      ),
    ].join("\n"),
    choices: [
      choice("once", reply(requestId, allow)),
      // Claude's "session" grant dies with its process, which here is one response.
      ...(covered
        ? [choice("turn", lasting("session")), choice("rule", lasting("localSettings"))]
        : []),
      choice("deny", reply(requestId, deny)),
      choice("cancel", reply(requestId, { ...deny, interrupt: true })),
    ],
  };
}
