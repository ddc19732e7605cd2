import type { Team } from "../team.ts";

/** The server plugin adds the tools, with a UI or without. */
export const team: Team = {
  equip: (options, { tools, caller }) => ({
    options: [...options],
    env: { BATON_OPENCODE_TEAM: JSON.stringify({ tools, caller }) },
  }),
};
