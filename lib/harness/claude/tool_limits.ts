/** The limits that a transcript shows a session to have had, none of which Claude restores. Pure. */
import { asList, asObject, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";

interface ToolLimits {
  tools?: string[];
  /** Its commands ran in Claude's sandbox. */
  sandboxed?: boolean;
}

/** The tools of `--access read`. */
export const READ_TOOLS: readonly string[] = ["Read", "Grep", "Glob", "WebFetch", "WebSearch"];

/** A session has all of these, unless it was limited to a list of tools. */
export const USUAL_TOOLS: readonly string[] = ["Bash", "Read", "Write", "Edit"];

const EVIDENCE =
  /^\{"type":"api-request(-shape)?"|"attachment":\{"type":"(prompt_snapshot|deferred_tools_delta|sandbox_instructions)"/;

const namesOf = (tools: unknown): string[] =>
  asList(tools).map((tool) => String(asObject(tool).name));

export function showsLimits(line: Uint8Array): boolean {
  return EVIDENCE.test(decode(line.subarray(0, 200)));
}

/** The session's limits, from the lines that {@link showsLimits} picks, oldest first. */
export function toolLimitsOf(lines: Iterable<Uint8Array>): ToolLimits {
  const shapes = new Map<unknown, string[]>();
  /** For each tool that a later record names: whether it is there now. */
  const changed = new Map<string, boolean>();
  let offered: string[] | undefined;
  let sandboxed = false;
  let lostSearch = false;
  for (const line of lines) {
    const { type, shape, shapeHash, querySource, attachment, isSidechain } = parseObject(line) ??
      {};
    const { type: attached, tools, addedNames, removedNames, content, toolSearchAbsent } = asObject(
      attachment,
    );
    if (isSidechain) continue;
    if (type === "api-request-shape") shapes.set(shapeHash, namesOf(asObject(shape).tools));
    // Titles and subagents have tools of their own.
    if (/^(sdk$|repl_main_thread)/.test(String(querySource))) {
      offered = shapes.get(shapeHash) ?? offered;
    }
    if (tools) offered = namesOf(tools);
    if (attached === "deferred_tools_delta") lostSearch = toolSearchAbsent === true;
    if (attached === "sandbox_instructions") sandboxed = Boolean(content);
    asList(addedNames).forEach((name) => changed.set(String(name), true));
    asList(removedNames).forEach((name) => changed.set(String(name), false));
  }
  // With some models a request keeps listing the first turn's tools, and only the recorded changes,
  // which name deferred tools alone, are right. A list that still has ToolSearch after that tool was
  // removed is such a stale one, and is not used.
  if (lostSearch && offered?.includes("ToolSearch")) offered = changed.get("Grep") ? ["Read"] : [];
  const tools = [...new Set([...offered ?? [], ...changed.keys()])]
    .filter((name) => changed.get(name) ?? name !== "DeferredToolPlaceholder");
  const isLimited = offered !== undefined && USUAL_TOOLS.some((name) => !tools.includes(name));
  return isLimited ? { sandboxed, tools } : { sandboxed };
}
