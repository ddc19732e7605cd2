/** A history goes only to its own endpoint, and a session has only one writer. */
import assert from "node:assert/strict";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { openUi, probeCommand, probePane } from "../lab/probe.ts";
import { claudeSession, READY } from "../lab/sessions.ts";
import { agent } from "./agents.ts";

const FLAGS = { claude: ["--permission-mode", "manual", "--allowedTools=Bash"], codex: [], pi: [] };

async function stoppedAgent(lab: Lab, harness: string, env: string[] = []) {
  await probePane(
    await openUi(lab, harness, ["env", ...env, "hcom", harness, "--as", "luna", ...FLAGS[harness]]),
  );
  await lab.ok(["hcom", "stop", "luna"]);
  return await agent(lab, "luna");
}

async function refused(lab: Lab, words: string[], message: RegExp, options = {}) {
  const { code, stderr } = await lab.run([...words, "never"], options);
  assert.notEqual(code, 0);
  assert.match(stderr, message);
  assert.deepEqual(lab.model.turns("never"), []);
}

tmuxTest(
  "Claude's history stays at its gateway, where plain Claude follows the shell",
  async (lab) => {
    const gateway = `${lab.model.url}/gateway`;
    const { session_id } = await stoppedAgent(lab, "claude", [
      `ANTHROPIC_BASE_URL=${gateway}`,
      "ANTHROPIC_AUTH_TOKEN=gateway-key",
    ]);
    const named = new RegExp(`ANTHROPIC_BASE_URL was ${gateway}, and is now[^]*--accept-endpoint`);
    for (
      const words of [
        ["ask", "luna"],
        ["resume", "luna"],
        ["fork", "luna"],
        ["resume", session_id],
        ["resume", "luna", "--fresh-principal"],
      ]
    ) {
      await refused(lab, ["hcom", ...words], named);
    }
    assert(!lab.read(`${lab.state}/baton.db`).includes("gateway-key"));
    const env = { ANTHROPIC_BASE_URL: `${gateway}/` };
    assert.equal((await probeCommand(lab, ["hcom", "ask", "luna"], { env })).provider, "gateway");
    await refused(lab, ["hcom", "ask", "luna"], /Set ANTHROPIC_AUTH_TOKEN/, {
      env: { ...env, ANTHROPIC_AUTH_TOKEN: "" },
    });
    const plain = ["claude", "-p", "--allowedTools=Bash", "--resume", session_id];
    assert.equal((await probeCommand(lab, plain)).provider, "claude");
    assert.equal(
      (await probeCommand(lab, ["hcom", "ask", "luna", "--accept-endpoint"])).provider,
      "claude",
    );
    assert.equal((await probeCommand(lab, ["hcom", "ask", "luna"])).provider, "claude");
  },
);

tmuxTest("an endpoint is put back when the key is the config folder's own", async (lab) => {
  delete lab.env.ANTHROPIC_AUTH_TOKEN;
  lab.write(`${lab.home}/.claude/settings.json`, { env: { ANTHROPIC_AUTH_TOKEN: "dummy-key" } });
  await stoppedAgent(lab, "claude", [`ANTHROPIC_BASE_URL=${lab.model.url}/gateway`]);
  assert.equal((await probeCommand(lab, ["hcom", "ask", "luna"])).provider, "gateway");
});

tmuxTest("this shell's key is not sent to the endpoint of another config folder", async (lab) => {
  const folder = `${lab.root}/work`;
  lab.write(`${folder}/.claude.json`, lab.read(`${lab.home}/.claude.json`));
  lab.write(`${folder}/settings.json`, { env: { ANTHROPIC_BASE_URL: `${lab.model.url}/work` } });
  await stoppedAgent(lab, "claude", [`CLAUDE_CONFIG_DIR=${folder}`]);
  await refused(lab, ["hcom", "ask", "luna"], new RegExp(`Set CLAUDE_CONFIG_DIR=${folder}`));
  assert.equal(
    (await probeCommand(lab, ["hcom", "ask", "luna"], { env: { CLAUDE_CONFIG_DIR: folder } }))
      .provider,
    "work",
  );
});

for (const [harness, file] of [["codex", ".codex/config.toml"], ["pi", ".pi/agent/models.json"]]) {
  tmuxTest(
    `${harness}: a provider whose address was edited gets no history unless that is accepted`,
    async (lab) => {
      await stoppedAgent(lab, harness);
      const edit = (from, to) =>
        lab.write(`${lab.home}/${file}`, lab.read(`${lab.home}/${file}`).replace(from, to));
      edit("/second", "/unused");
      assert.equal((await probeCommand(lab, ["hcom", "ask", "luna"])).provider, "first");
      edit("/first", "/moved");
      await refused(lab, ["hcom", "ask", "luna"], /first.* was .*\/first.*, and is now .*\/moved/);
      assert.equal(
        (await probeCommand(lab, ["hcom", "ask", "luna", "--accept-endpoint"])).provider,
        "moved",
      );
    },
  );
}

labTest(
  "with no record of its own, Baton still keeps a gateway's session from Anthropic",
  async (lab) => {
    const id = await claudeSession(lab);
    const gateway = lab.env.ANTHROPIC_BASE_URL;
    delete lab.env.ANTHROPIC_BASE_URL;
    // Should the refusal fail, no real Claude starts.
    const real = Deno.readLinkSync(`${lab.root}/bin/claude`);
    lab.program("claude", `[ -n "$ANTHROPIC_BASE_URL" ] && exec ${real} "$@"`);
    for (const words of [["hcn", "run", "claude", "--resume", id], ["hcom", "resume", id]]) {
      await refused(lab, words, /ran against an endpoint of your own \(ANTHROPIC_BASE_URL\)/);
    }
    await lab.ok([
      "hcn",
      "run",
      "claude",
      "--resume",
      id,
      "--env",
      `ANTHROPIC_BASE_URL=${gateway}`,
      "again",
    ]);
  },
);

for (const [harness, words] of [["claude", ["--resume"]], ["codex", ["resume"]]] as const) {
  tmuxTest(
    `${harness}: a session that a plain UI has open is refused, with that UI's pid`,
    async (lab) => {
      const { session_id } = await stoppedAgent(lab, harness);
      const pane = await lab.pane();
      await pane.start(harness, ...words, session_id);
      await pane.shows(new RegExp(`probed[^]*${READY[harness].source}`));
      const { pid } = lab.processes().findLast(({ command }) => command.includes(session_id));
      for (
        const words of [["hcom", "ask", "luna"], ["hcom", "resume", "luna"], [
          "hcn",
          "run",
          harness,
          "--resume",
          session_id,
        ]]
      ) {
        await refused(
          lab,
          words,
          new RegExp(`Process ${pid} \\(${harness}\\) has session ${session_id} open`),
        );
      }
      Deno.kill(pid, "SIGKILL");
      await pane.exitCode();
      await lab.ok(["hcom", "ask", "luna", "again"]);
    },
  );
}

tmuxTest("an agent that joined keeps the limits of its own command line", async (lab) => {
  const pane = await openUi(lab, "claude", [
    "claude",
    ...FLAGS.claude,
    "--disallowedTools",
    "Write",
    "Edit",
  ]);
  await pane.submit(lab.model.prompt({ shell: "hcom start --as luna" }, { say: "joined now" }));
  await pane.shows("joined now");
  await pane.submit("/exit");
  await pane.exitCode();
  const { tools } = await probeCommand(lab, ["hcom", "ask", "luna"]);
  assert.deepEqual(["Read", "Write", "Edit"].filter((tool) => tools.includes(tool)), ["Read"]);
});

for (
  const [harness, ...option] of [["pi", "--model", "first/alpha", "--api-key", "work-key"], [
    "claude",
    "--settings",
    '{"env":{"ANTHROPIC_AUTH_TOKEN":"work-key"}}',
  ]]
) {
  tmuxTest(
    `${harness}: a key in a launch option is not stored, and no other takes its place unasked`,
    async (lab) => {
      await probePane(
        await openUi(lab, harness, ["hcom", harness, "--as", "luna", ...FLAGS[harness], ...option]),
      );
      await lab.ok(["hcom", "stop", "luna"]);
      assert(!lab.read(`${lab.state}/baton.db`).includes("work-key"));
      await refused(lab, ["hcom", "ask", "luna"], /hcom stores no key/);
      await lab.ok(["hcom", "ask", "luna", "--accept-endpoint", "again"]);
      await lab.ok(["hcom", "ask", "luna", "and again"]);
    },
  );
}
