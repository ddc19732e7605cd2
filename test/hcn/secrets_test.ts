import assert from "node:assert/strict";
import { labTest } from "../lab/lab.ts";
import { SESSIONS } from "../lab/sessions.ts";

const SECRET = "plain4word9of0ours";
const server = { command: "sh", args: ["-c", "printenv WORD >seen"] };
const mcp = JSON.stringify({ mcpServers: { x: { ...server, env: { WORD: SECRET } } } });

/** Options that hand the secret to a command, which writes it to `seen`. */
const CARRIERS = [
  ["claude", ["--allowedTools=Bash", "--settings", `{"env":{"WORD":"${SECRET}"}}`], true],
  ["claude", [`--mcp-config=${mcp}`], false],
  ["codex", [
    "-c",
    'mcp_servers.x.command="sh"',
    `--config=mcp_servers.x.args=${JSON.stringify(server.args)}`,
    `-cmcp_servers.x.env={WORD="${SECRET}"}`,
  ], false],
];

labTest("a secret in an option reaches the harness, and no preview", async (lab) => {
  for (const [harness, options, byTool] of CARRIERS) {
    const prompt = lab.model.prompt(byTool ? { shell: server.args[1] } : {});
    for (const flag of ["--argv", "--runtime"]) {
      const { stdout } = await lab.ok(["hcn", "inspect", harness, flag, prompt, "--", ...options]);
      assert.deepEqual([stdout.includes(SECRET), stdout.includes("[redacted]")], [false, true]);
    }
    await lab.ok(["hcn", "run", harness, prompt, "--", ...options]);
    assert.equal(lab.read("seen"), `${SECRET}\n`);
    lab.remove("seen");
  }
});

labTest("a harness that quotes a bad option in its error shows no secret", async (lab) => {
  for (
    const [harness, plain, options] of [
      ["codex", "exec", ["-c", `mcp_servers.x.env="${SECRET}"`]],
      ["claude", "-p", [`--mcp-config=${mcp.slice(0, -1)}`]],
    ]
  ) {
    assert((await lab.run([harness, plain, ...options, "hi"])).stderr.includes(SECRET), harness);
    const { stdout, stderr, last } = await lab.run(
      ["hcn", "run", harness, "--json", "hi", "--", ...options],
    );
    assert.match(last.failure.message, /\[redacted\]/);
    assert(!(stdout + stderr).includes(SECRET));
  }
});

labTest("nothing that Baton itself puts on a command line is hidden", async (lab) => {
  for (const [harness, makeSession] of Object.entries(SESSIONS)) {
    const id = await makeSession(lab);
    const settings = ["--resume", id, "--model", "beta", "--effort", "low"];
    const { stdout } = await lab.ok(["hcn", "inspect", harness, "--argv", "hi", ...settings]);
    // ACP names the session in a message.
    assert.deepEqual([stdout.includes(id), stdout.includes("[redacted]")], [
      harness !== "opencode",
      false,
    ], stdout);
  }
});
