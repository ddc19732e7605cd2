/** How a harness is given tools that run outside its sandbox, for one launch. */
import type { Env } from "../system/environment.ts";
import type { JsonObject } from "../system/json.ts";
import type { NativeOption } from "./options.ts";

export interface TeamTool {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

interface TeamSetup {
  /** A private folder for this launch. */
  folder: string;
  tools: TeamTool[];
  /** The command that calls a tool. Append the tool's name, and pass its input as JSON on stdin. */
  caller: string[];
  /** The command that serves the same tools over MCP, on stdin and stdout. */
  server: string[];
  /** What both commands need in their environment. */
  env: Env;
  /** The longest that a call can take. */
  seconds: number;
}

export interface Team {
  /**
   * Adds the tools to a launch. Returns all its options, the files to write first (by path), and
   * the variables to set.
   */
  equip(
    options: readonly NativeOption[],
    setup: TeamSetup,
  ): { options: NativeOption[]; files?: Record<string, string>; env?: Env };
}
