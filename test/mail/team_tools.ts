/** What the tests of teams share. */
import type { Lab } from "../lab/lab.ts";

/** A step that calls one of the team's tools, under the name that this harness gives it. */
export const call = (harness: string, tool: string, input: object) =>
  ({
    claude: { tool: `mcp__hcom-team__${tool}`, input },
    codex: { namespace: "mcp__hcom", tool, input },
  })[harness] ?? { tool: `hcom_${tool}`, input };

export const READ_ONLY = {
  claude: ["--permission-mode", "dontAsk", "--tools", "Read"],
  codex: [],
  pi: ["--tools", "read,ls"],
  opencode: ["--agent", "plan"],
};
export const states = async (lab: Lab) =>
  (await lab.ok(["hcom", "mail", "--json"])).json.map(({ text, state }) => [text, state]);
