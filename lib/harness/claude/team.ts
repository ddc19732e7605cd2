/** Gives a Claude UI the tools of `--team`, through a plugin. */
import type { Team } from "../team.ts";
import { pluginFiles } from "./plugin.ts";

export const team: Team = {
  // This is no MCP server, because Claude hides a server's tools until the model searches for them.
  equip: (options, { folder, tools, caller, seconds }) => ({
    options: [...options, [`--plugin-dir=${folder}/team`], ["--allowedTools=mcp__hcom-team"]],
    files: pluginFiles(`${folder}/team`, "hcom-team", import.meta.resolve("./team.js"), {
      TOOLS: tools,
      CALLER: caller,
      SECONDS: seconds,
    }),
  }),
};
