import assert from "node:assert/strict";
import { labTest, tmuxTest } from "../lab/lab.ts";
import { openUi } from "../lab/probe.ts";
import { changeCodexConfig, READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { launch } from "../mail/team.ts";
import { talk } from "../reset/launched.ts";
import { agent } from "./agents.ts";
import { visit } from "./visit.ts";

tmuxTest(
  "Codex's private server ends with its UI even after hcom was killed, and a resume then works",
  async (lab) => {
    const luna = await visit(lab, "luna", ["codex", "--as", "luna", "--yolo"]);
    Deno.kill(lab.processes().find(({ command }) => /hcom\.ts codex/.test(command)).pid, "SIGKILL");
    Deno.kill(luna.pid, "SIGKILL");
    await lab.noProcessLeft(/codex/, 10_000);
    assert.equal((await visit(lab, "luna", ["resume", "luna"])).principal, luna.principal);
  },
);

tmuxTest("a Codex profile is replayed, and binds the thread that follows /clear", async (lab) => {
  lab.write(`${lab.home}/.codex/careful.config.toml`, 'sandbox_mode = "read-only"\n');
  await visit(lab, "luna", ["codex", "--as", "luna", "--profile", "careful"]);
  await lab.ok(["hcom", "stop", "luna"]);
  changeCodexConfig(lab);
  const { pane, session_id } = await visit(lab, "luna", ["resume", "luna"]);
  await pane.submit("/clear");
  await eventually("the clear", async () => !(await pane.screen()).includes("luna is done"));
  await pane.shows(READY.codex);
  const prompt = lab.model.prompt({ shell: "touch ../outside/f" });
  await pane.submit(prompt);
  assert.notEqual((await lab.model.request(prompt, 1)).thread, session_id);
  assert.equal(lab.read("../outside/f"), null);
});

labTest("a Codex server that cannot start is reported, and the launch is undone", async (lab) => {
  const { code, stderr } = await lab.run([
    "hcom",
    "codex",
    "--as",
    "luna",
    "--yolo",
    "-c",
    "web_search=7",
  ]);
  assert.deepEqual([code, await agent(lab, "luna")], [1, undefined]);
  assert.match(stderr, /private server did not start[^]*web_search/);
  await lab.noProcessLeft();
});

tmuxTest(
  "a mistyped flag fails the launch in its window, and costs a stopped agent nothing",
  async (lab) => {
    const luna = await visit(lab, "luna", ["pi", "--as", "luna"]);
    await lab.ok(["hcom", "stop", "luna"]);
    for (const [harness, flag] of [["codex", "--modle=x"], ["claude", "--permission-mode=manul"]]) {
      const { code, stderr } = await lab.run([
        "hcom",
        harness,
        "--as",
        "luna",
        "--terminal",
        "tmux",
        flag,
      ]);
      assert.match(stderr, new RegExp(`session is ${luna.session_id}[^]*launch-failed`));
      assert.deepEqual([code, (await agent(lab, "luna")).principal], [1, luna.principal]);
      await lab.noProcessLeft(/hcom|codex|claude/, 10_000);
    }
    assert.equal((await visit(lab, "luna", ["resume", "luna"])).principal, luna.principal);
  },
);

tmuxTest("after a Pi resume, /new takes the model of a trusted project's settings", async (lab) => {
  lab.write(".pi/settings.json", { defaultProvider: "second", defaultModel: "gamma" });
  const first = await launch(lab, "pi", "luna", "--approve");
  await first.submit("/model first/beta");
  await first.shows(/Model: beta/);
  await talk(first);
  await lab.ok(["hcom", "stop", "luna"]);
  const resumed = await openUi(lab, "pi", ["hcom", "resume", "luna"]);
  const plain = await openUi(lab, "pi", ["pi", "--approve"]);
  for (const pane of [plain, resumed]) {
    await pane.submit("/new");
    await pane.shows("New session started");
    const prompt = lab.model.prompt();
    await pane.submit(prompt);
    assert.equal((await lab.model.request(prompt)).model, "gamma");
  }
});

tmuxTest("a Pi with --agent-dir is checked against the models of that folder", async (lab) => {
  const folder = `${lab.root}/own`;
  Deno.renameSync(`${lab.home}/.pi/agent`, folder);
  await talk(await launch(lab, "pi", "luna", "--agent-dir", folder));
  await lab.ok(["hcom", "stop", "luna"]);
  lab.write(`${folder}/models.json`, lab.read(`${folder}/models.json`).replace("alpha", "alpha-2"));
  const { code, stderr } = await lab.run(["hcom", "resume", "luna"]);
  assert.equal(code, 1);
  assert.match(stderr, /first\/alpha is no longer.*would use alpha-2/);
});
