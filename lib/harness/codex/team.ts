/** Gives a Codex agent the team's tools, as an MCP server that is configured for one launch. */
import type { Team } from "../team.ts";
import { toml } from "./inline_toml.ts";

export const team: Team = {
  equip(options, { server: [command, ...args], env, seconds }) {
    // Without the approval mode, each call would ask, and would fail under policy `never`.
    const server = {
      command,
      args,
      env,
      tool_timeout_sec: seconds,
      default_tools_approval_mode: "approve",
    };
    return { options: [...options, ["-c", `mcp_servers.hcom=${toml(server)}`]] };
  },
};
