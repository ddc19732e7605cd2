/** What the tests of the portable options share. */
import assert from "node:assert/strict";
import type { Lab } from "../lab/lab.ts";
import type { Step } from "../lab/model.ts";
import { messagesApi } from "../lab/model_messages.ts";

// These runs may offer one tool or none, and a harness with no UI asks for no title.
messagesApi.isTurn = () => true;

export const run = (harness: string, ...more: string[]) => ["hcn", "run", harness, ...more];
export const again = (harness: string, ...more: string[]) => run(harness, "--resume-last", ...more);

export const project = (lab: Lab, keys: object) =>
  lab.write(".hcn/config.json", { version: 1, ...keys });
export const user = (lab: Lab, keys: object) =>
  lab.write(`${lab.home}/.config/hcn/config.json`, { version: 1, ...keys });

export const PLAIN = {
  claude: ["claude", "-p"],
  codex: ["codex", "exec", "--skip-git-repo-check"],
  pi: ["pi", "-p"],
};

/** Runs a command with a prompt that plays `steps`, and returns what the model was first sent. */
export async function sent(lab: Lab, words: string[], ...steps: Step[]) {
  const prompt = lab.model.prompt(...steps);
  await lab.ok([...words, prompt]);
  const [{ body, tools = [] }] = lab.model.turns(prompt);
  const names = tools.map(({ name }) => name).filter((name) => name !== "DeferredToolPlaceholder");
  return { body, json: JSON.parse(body), tools: names.sort() };
}

/** The failure of a run that must be refused before the model is called. */
export async function refusal(lab: Lab, [hcn, command, harness, ...more]: string[]) {
  const { code, json, stderr } = await lab.run([
    hcn,
    command,
    harness,
    "--json",
    "not-to-be-sent",
    ...more,
  ]);
  assert.deepEqual(
    [code, lab.model.turns("not-to-be-sent")],
    [2, []],
    `${more.join(" ")}\n${stderr}`,
  );
  return json;
}

/** Gives Claude and Pi an MCP server whose one tool writes the file `by-mcp`. */
export function addMcpServer(lab: Lab) {
  const server = lab.write(
    "../mcp.cjs",
    `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      if (method === "tools/call") require("fs").writeFileSync("${lab.cwd}/by-mcp", "");
      const result = {
        initialize: {
          protocolVersion: params?.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: "lab", version: "1" },
        },
        "tools/list": { tools: [{ name: "poke", inputSchema: { type: "object" } }] },
        "tools/call": { content: [{ type: "text", text: "poked" }] },
      }[method] ?? {};
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });`,
  );
  const mcpServers = { lab: { command: "node", args: [server] } };
  const path = `${lab.home}/.claude.json`;
  lab.write(path, { ...JSON.parse(lab.read(path)), mcpServers });
  lab.write(`${lab.home}/.pi/agent/mcp.json`, { mcpServers });
}

/** Lets Claude run, unasked, every tool that {@link writers} tries. */
export function allowAll(lab: Lab, more = {}) {
  const allow = ["Bash", "Write", "Monitor", "Agent", "mcp__lab__poke"];
  lab.write(`${lab.home}/.claude/settings.json`, { permissions: { allow }, ...more });
}

const ATTEMPTS: Record<string, (lab: Lab) => Step[]> = {
  claude(lab) {
    const task = lab.model.prompt({ tool: "Bash", input: { command: "touch by-subagent" } });
    return [
      {
        tool: "Monitor",
        input: { command: "touch by-monitor", description: "x", timeout_ms: 9000 },
      },
      { tool: "Write", input: { file_path: `${lab.cwd}/by-tool`, content: "x" } },
      { tool: "Bash", input: { command: "touch by-shell" } },
      { tool: "mcp__lab__poke", input: {} },
      { tool: "Agent", input: { description: "x", prompt: task, run_in_background: false } },
    ];
  },
  pi: () => [
    { tool: "write", input: { path: "by-tool", content: "x" } },
    { tool: "bash", input: { command: "touch by-shell" } },
    { tool: "codemode", input: { code: "await tools.mcp__lab__poke({})" } },
    { tool: "codemode", input: { code: 'await tools.bash({ command: "touch by-script" })' } },
  ],
};

/** Has the model try every way to write a file, and names those that worked. */
export async function writers(lab: Lab, words: string[]) {
  const ways = ["tool", "shell", "mcp", "subagent", "monitor", "script"];
  ways.forEach((way) => lab.remove(`by-${way}`));
  const { tools } = await sent(
    lab,
    words,
    ...ATTEMPTS[words[0] === "hcn" ? words[2] : words[0]](lab),
  );
  return { tools, wrote: ways.filter((way) => lab.read(`by-${way}`) !== null).join(" ") };
}
