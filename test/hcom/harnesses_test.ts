import assert from "node:assert/strict";
import { configurePi } from "../lab/homes.ts";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { changeCodexConfig, READY, SAVED, settingsOf } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { agent, events, running } from "./agents.ts";

const FLAGS = {
  codex: ["-s", "workspace-write", "-c", 'model_reasoning_effort="high"'],
  claude: [
    "--model",
    "claude-sonnet-4-6",
    "--effort",
    "low",
    "--permission-mode",
    "manual",
    "--allowedTools=Bash",
  ],
  pi: ["--provider", "first", "--model", "beta", "--thinking", "high"],
};

/** Runs an hcom command whose prompt has the agent print its own identity from its own shell. */
async function visit(lab: Lab, name: string, args: string[]) {
  const prompt = lab.model.prompt({
    shell: "printenv HCOM_PRINCIPAL_ID HCOM_PROCESS_ID; touch ../outside/f",
  }, { say: `${name} is done` });
  const pane = await lab.pane();
  await pane.start("hcom", ...args, "--", prompt);
  await pane.shows(new RegExp(`${prompt}[^]*${name} is done`));
  const request = await lab.model.request(prompt, 1);
  const found = await running(lab, name);
  assert(
    request.results[0].includes(`${found.principal}\n${found.process_id}`),
    request.results[0],
  );
  return { ...found, pane, request, prompt };
}

for (const [harness, flags] of Object.entries(FLAGS)) {
  tmuxTest(
    `${harness}: launch, stop, resume, fork and adoption, seen from the agent's own shell`,
    async (lab) => {
      lab.write(`${lab.home}/.claude/settings.json`, { permissions: { allow: ["Bash"] } });
      const first = await visit(lab, "luna", [harness, "--as", "luna", ...flags]);
      assert.equal(
        (await lab.ok(["ps", "-o", "comm=", "-p", String(first.pid)])).stdout.trim(),
        harness,
      );
      await lab.ok(["hcom", "stop", "luna"]);
      await first.pane.exitCode();
      await lab.noProcessLeft(new RegExp(`${harness}\\b|hcom`));

      changeCodexConfig(lab);
      configurePi(lab, undefined, {
        defaultProvider: "second",
        defaultModel: "gamma",
        defaultThinkingLevel: "low",
      });
      const again = await visit(lab, "luna", ["resume", "luna"]);
      const fork = await visit(lab, "fork", ["fork", "luna", "--as", "fork"]);
      await lab.ok(["hcom", "stop", "luna"]);
      const adopter = await visit(lab, "nova", ["resume", first.session_id, "--as", "nova"]);
      const same = (key) => [again, fork, adopter].map((one) => one[key] === first[key]);
      assert.deepEqual([same("principal"), same("session_id"), same("process_id")], [
        [true, false, false],
        [true, false, true],
        [false, false, false],
      ]);
      for (const { request } of [again, fork, adopter]) {
        assert.deepEqual(settingsOf(request), SAVED[harness]);
        assert(request.body.includes(first.prompt));
      }
      assert.equal(lab.model.turns(first.prompt).length, 1);
      if (harness === "codex") assert.equal(lab.read("../outside/f"), null);
    },
  );

  tmuxTest(
    `${harness}: the principal follows a new session, and a nested harness cannot rebind it`,
    async (lab) => {
      const userHook = {
        hooks: {
          SessionStart: [{ hooks: [{ type: "command", command: `touch ${lab.root}/user-hook` }] }],
        },
      };
      lab.write(`${lab.home}/.codex/hooks.json`, userHook);
      const own = {
        codex: ["--yolo", "--dangerously-bypass-hook-trust"],
        claude: [...flags, "--settings", JSON.stringify(userHook)],
        pi: [],
      }[harness];
      const luna = await visit(lab, "luna", [harness, "--as", "luna", ...own]);
      if (harness !== "pi") assert.equal(lab.read(`${lab.root}/user-hook`), "");

      const inner = lab.model.prompt({ shell: "hcom start --json" });
      const outer = lab.model.prompt({ shell: `hcom start --json; pi -p ${inner} </dev/null` }, {
        say: "nested is done",
      });
      await luna.pane.submit(outer);
      await luna.pane.shows("nested is done");
      assert.match(
        (await lab.model.request(outer, 1)).results[0],
        new RegExp(`"principal":"${luna.principal}"`),
      );
      assert.match(
        (await lab.model.request(inner, 1)).results[0],
        new RegExp(`"tool":"pi".*"principal":"(?!${luna.principal})`),
      );
      assert.equal((await agent(lab, "luna")).session_id, luna.session_id);

      await luna.pane.submit(harness === "pi" ? "/new" : "/clear");
      await eventually(
        "the clear",
        async () => !(await luna.pane.screen()).includes("nested is done"),
      );
      await luna.pane.shows(READY[harness]);
      await luna.pane.submit(lab.model.prompt({ say: "cleared is done" }));
      await luna.pane.shows("cleared is done");
      const now = await running(lab, "luna", ({ session_id }) => session_id !== luna.session_id);
      await luna.pane.submit("/compact");
      await luna.pane.shows(/compacted|Nothing to compact|Not enough messages/i);
      assert.deepEqual([
        (await agent(lab, "luna")).principal,
        (await agent(lab, "luna")).session_id,
      ], [luna.principal, now.session_id]);
      const sessions = (await events(lab, "--agent", "luna")).filter(({ type }) =>
        type === "session"
      ).map(({ data }) => data.session_id);
      assert.deepEqual(sessions, [luna.session_id, now.session_id]);
    },
  );
}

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
