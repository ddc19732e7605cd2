/** The limits that a transcript shows a session to have had, none of which Claude restores. Pure. */
import { asList, asObject, parseObject } from "../../system/json.ts";
import { decode } from "../../system/text.ts";

export interface ToolLimits {
  tools?: string[];
  /** Its commands ran in Claude's sandbox. */
  sandboxed?: boolean;
}

/** A session that lacks one of these was given a list of tools. */
const USUAL = ["Bash", "Read", "Write", "Edit"];
const EVIDENCE =
  /"attachment":\{"type":"(prompt_snapshot|deferred_tools_delta|sandbox_instructions)"/;

export function showsLimits(line: Uint8Array): boolean {
  return EVIDENCE.test(decode(line.subarray(0, 200)));
}

/** Folds the lines that {@link showsLimits} picks, oldest first. */
export function toolLimitsOf(lines: Iterable<Uint8Array>): ToolLimits {
  const tools = new Set<string>();
  let [isListed, sandboxed] = [false, false];
  for (const line of lines) {
    const { attachment, isSidechain } = parseObject(line) ?? {};
    const { type, tools: listed, addedNames, readdedNames, removedNames, content } = asObject(
      attachment,
    );
    if (isSidechain) continue;
    if (type === "sandbox_instructions") sandboxed = Boolean(content);
    if (Array.isArray(listed)) {
      isListed = true;
      USUAL.forEach((name) => tools.delete(name));
    }
    const added = [
      ...asList(listed).map((tool) => asObject(tool).name),
      ...asList(addedNames),
      ...asList(readdedNames),
    ];
    added.forEach((name) => tools.add(String(name)));
    asList(removedNames).forEach((name) => tools.delete(String(name)));
  }
  const isLimited = isListed && USUAL.some((name) => !tools.has(name));
  return { ...(isLimited && { tools: [...tools] }), ...(sandboxed && { sandboxed }) };
}
