/** An ACP agent's request for a permission, as a person is shown it. Pure. */
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { choice, field } from "../details.ts";
import type { NativeChoice, NativeRequest } from "../dialect.ts";

function reply(id: unknown, result: JsonObject): JsonObject {
  return { jsonrpc: "2.0", id, result };
}

/** The answer that picks the option of this kind, if the agent offers one. */
export function picking(
  kind: string,
  id: unknown,
  { options }: JsonObject,
): JsonObject | undefined {
  const option = asList(options).map(asObject).find((offered) => offered.kind === kind);
  return option && reply(id, { outcome: { outcome: "selected", optionId: option.optionId } });
}

export function declining(id: unknown, params: JsonObject): JsonObject {
  return picking("reject_once", id, params) ?? reply(id, { outcome: { outcome: "cancelled" } });
}

/** All of a tool call's input, one field to a line. */
export function inputFields(input: unknown): string[] {
  return Object.entries(asObject(input)).flatMap(([name, value]) =>
    field(
      name === "command" ? "Command" : `Input ${name.replace(/\s/g, " ")}`,
      asText(value) ?? JSON.stringify(value),
    )
  );
}

function categoryOf(kind: unknown): NativeRequest["category"] {
  if (kind === "execute") return "command";
  return /^(edit|delete|move)$/.test(String(kind)) ? "file-change" : "permissions";
}

/** `allow_always` is not offered, as the protocol says neither what it covers nor for how long. */
export function readRequest(
  id: unknown,
  params: JsonObject,
  cwd: string,
  turnId: string,
): NativeRequest {
  const { kind, title, rawInput } = asObject(params.toolCall);
  const once = picking("allow_once", id, params);
  const choices: NativeChoice[] = [
    ...once ? [choice("once", once)] : [],
    choice("deny", declining(id, params)),
  ];
  const isRepeated = Object.values(asObject(rawInput)).includes(title);
  return {
    turnId,
    category: categoryOf(kind),
    details: [
      ...isRepeated ? [] : field("Tool", asText(title)),
      ...inputFields(rawInput),
      ...field("Folder", cwd),
    ].join("\n"),
    choices,
  };
}
