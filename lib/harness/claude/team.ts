import type { Team } from "../team.ts";
import { pluginFiles } from "./plugin.ts";

export const team: Team = {
  // An MCP server's tools would be hidden from the model until it searched for them.
  equip: (options, { folder, tools, caller, seconds }) => ({
    options: [...options, [`--plugin-dir=${folder}/team`], ["--allowedTools=mcp__hcom-team"]],
    files: pluginFiles(`${folder}/team`, "hcom-team", import.meta.resolve("./team.js"), {
      TOOLS: tools,
      CALLER: caller,
      SECONDS: seconds,
    }),
  }),
};
