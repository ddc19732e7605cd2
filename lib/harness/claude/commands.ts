/** Reads the prose that Claude's own commands, such as `/model`, leave in a transcript. Pure. */
import { asObject, asText, type JsonObject } from "../../system/json.ts";

/** A command is saved as the person's message, or as a system record. */
function textOf({ type, subtype, content, message }: JsonObject): string {
  if (type === "user") return asText(asObject(message).content) ?? "";
  return subtype === "local_command" ? asText(content) ?? "" : "";
}

/** What a command printed, without its colours. */
export function outputOf(record: JsonObject): string | undefined {
  return /^<local-command-stdout>([^]*)<\/local-command-stdout>$/.exec(textOf(record))?.[1]
    // deno-lint-ignore no-control-regex
    .replace(/\x1b\[[\d;]*m/g, "");
}

/**
 * The argument of a `/model` command. A choice in the picker leaves none, and prints only a display
 * name that `--model` does not take.
 */
export function modelAskedFor(record: JsonObject): string | undefined {
  return /^<command-name>\/model<[^]*<command-args>\s*([^\s<]+)\s*<\/command-args>/
    .exec(textOf(record))?.[1];
}

export function confirmsModel(output: string): boolean {
  return output.startsWith("Set model to ");
}

/** The effort that a command set, which is `auto` for the model's own. */
export function effortSet(output: string): string | undefined {
  return /^(?:Set effort level to|Effort level set to) `?(\w+)/.exec(output)?.[1] ??
    /^Set model to .* with `?(\w+)`? effort/.exec(output)?.[1];
}

export function folderAdded(output: string): string | undefined {
  return /^Added `?(\/.*?)`? as a working directory/.exec(output)?.[1];
}
