/** Holds a headless Pi to an access level. Pi has no sandbox, so its tools are its only limit. */
import type { Limits } from "../access.ts";
import type { SavedSession } from "../saved.ts";
import { recordedTools } from "./sessions.ts";

/** The tools of `--access read`. */
export const READ_TOOLS: readonly string[] = ["read", "grep", "find", "ls"];

/**
 * Whether a session was limited to a list of tools, none of which reaches an MCP server. Pi restores
 * such a list, but would then add its MCP tools to it.
 */
function hadNoMcp(saved: SavedSession): boolean {
  const tools = recordedTools(saved);
  if (!tools) return false;
  return ["read", "bash", "edit", "write"].some((tool) => !tools.includes(tool)) &&
    !tools.some((tool) => /^(codemode$|tool_search$|mcp__)/.test(tool));
}

/** The flags that limit a run to the tools of `access`, or else to those of its session. */
export function toolFlags(access: string | undefined, saved: SavedSession | undefined): string[] {
  const tools = access === "read" ? READ_TOOLS : saved?.tools;
  if (!tools) return access === undefined && saved && hadNoMcp(saved) ? ["--no-mcp"] : [];
  return tools.length > 0 ? ["--tools", tools.join(), "--no-mcp"] : ["--no-tools"];
}

export const limits: Limits = {
  namesAccess: () => false,
  narrowed: (saved) => saved,
  capped(saved, access) {
    if (access !== "read") return saved;
    const tools = (recordedTools(saved) ?? READ_TOOLS).filter((tool) => READ_TOOLS.includes(tool));
    return { ...saved, tools };
  },
  widens: () => false,
};
