/** `hcom reset`, with nothing installed but Baton. */
import assert from "node:assert/strict";
import { agent, running } from "../hcom/agents.ts";
import { tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { openUi, probePane } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { arrivesOnce, asAgent, HARNESSES, launch, send, settled } from "../mail/team.ts";
import { ASKS_FOR_HANDOFF, continuations, continued, OLD_WORDS, reset, talk } from "./launched.ts";

const CHOICES = {
  claude: [
    "--permission-mode",
    "manual",
    "--allowedTools=Bash",
    "--model",
    "sonnet",
    "--disallowedTools=WebFetch",
  ],
  codex: [
    "-s",
    "workspace-write",
    "-m",
    "other-model",
    "-c",
    "model_reasoning_effort=high",
    "-c",
    "model_provider=second",
  ],
  pi: ["--model", "second/gamma", "--thinking", "low", "--tools", "bash,read"],
};

for (const harness of HARNESSES) {
  tmuxTest(
    `${harness}: one command hands a context to a fresh one, with the same settings`,
    async (lab) => {
      const pane = await openUi(lab, harness, [
        "hcom",
        harness,
        "--as",
        "luna",
        ...CHOICES[harness],
      ]);
      await running(lab, "luna", ({ activity }) => activity === "idle");
      await talk(pane);
      const before = { seen: await probePane(pane), agent: await agent(lab, "luna") };
      const handoff = "Next: café, $(touch x) and\n\n/clear";
      lab.model.when(ASKS_FOR_HANDOFF, [{ say: handoff }]);

      const { code, json, stderr } = await reset(lab);
      assert.equal(code, 0, `${stderr}\n${await pane.screen()}`);
      assert.equal(stderr.match(/^· /gm).length, 4);
      const { prompt } = await continued(lab, "Next: café, $(touch x)");
      const now = await agent(lab, "luna");
      assert.deepEqual(
        [now.principal, now.pid, now.directory, now.session_id, json.from_session, now.reset],
        [
          before.agent.principal,
          before.agent.pid,
          lab.cwd,
          json.session,
          before.agent.session_id,
          null,
        ],
      );
      assert(prompt.includes(before.agent.session_id));
      assert.deepEqual(await probePane(pane), before.seen);
      assert.match(
        (await lab.ok(["hcom", "handoffs", "luna"])).stdout,
        new RegExp(`h1 .*${json.from_session}`),
      );
      assert.equal((await lab.ok(["hcom", "handoffs", "luna", "h1"])).stdout, `${handoff}\n`);
      assert(!(await lab.ok(["hcom", "events"])).stdout.includes("café"));

      await lab.ok(["hcom", "stop", "luna"]);
      await pane.exitCode();
      await pane.start("hcom", "resume", "luna");
      await pane.shows(READY[harness]);
      await running(lab, "luna", ({ activity }) => activity === "idle");
      await talk(pane);
      const again = await reset(lab, "--note-file", lab.write("note", "\ufeffAfter a resume\r\n"));
      assert.equal(again.code, 0, `${again.stderr}\n${await pane.screen()}`);
      await continued(lab, "After a resume");
      assert.deepEqual(await probePane(pane), before.seen);
    },
  );

  tmuxTest(`${harness}: a reset waits for the turn, and mail waits for the reset`, async (lab) => {
    const pane = await launch(lab, harness, "luna");
    await talk(pane);
    const turn = Promise.withResolvers();
    const prompt = lab.model.prompt({ after: turn.promise });
    await pane.submit(prompt);
    await lab.model.request(prompt);
    const started = reset(lab, "--note", "the first note");
    await running(lab, "luna", ({ reset }) => reset === "running");
    assert.match((await lab.ok(["hcom", "list"])).stdout, /resetting/);
    assert.match((await reset(lab, "--note", "another")).stderr, /has a reset open/);
    await send(lab, "luna", "a letter");
    assert.deepEqual(continuations(lab), []);
    turn.resolve();
    assert.equal((await started).code, 0);
    await continued(lab, "the first note");
    const { body } = await arrivesOnce(lab, "luna", "a letter");
    assert(body.includes("the first note") && !body.includes(OLD_WORDS));

    // Escape ends a turn too.
    const endless = lab.model.prompt(HANG);
    await pane.submit(endless);
    await lab.model.request(endless);
    await running(lab, "luna", ({ activity }) => activity === "working");
    await pane.keys("Escape");
    await running(lab, "luna", ({ activity }) => activity === "idle");
    if (harness === "claude") await pane.keys("C-u");
    const afterEscape = await reset(lab, "--note", "the second note");
    assert.equal(afterEscape.code, 0, `${afterEscape.stderr}\n${await pane.screen()}`);
    await continued(lab, "the second note");
  });

  tmuxTest(`${harness}: a prompt during the handoff calls the reset off`, async (lab) => {
    const pane = await launch(lab, harness, "luna");
    await talk(pane);
    const turn = Promise.withResolvers();
    lab.model.when(ASKS_FOR_HANDOFF, [{ say: "stale", after: turn.promise }]);
    const started = reset(lab);
    await lab.model.request(ASKS_FOR_HANDOFF);
    await pane.submit("also use tabs");
    turn.resolve();
    assert.match((await started).stderr, /context is as it was.*reset_overtaken/);
    assert((await lab.model.request("also use tabs")).body.includes(OLD_WORDS));
    assert.deepEqual(continuations(lab), []);
  });

  tmuxTest(`${harness}: a handoff that fails clears nothing`, async (lab) => {
    const pane = await launch(lab, harness, "luna");
    assert.match((await reset(lab)).stderr, /nothing to reset/);
    await talk(pane);
    const { session_id } = await agent(lab, "luna");
    lab.model.when(ASKS_FOR_HANDOFF, [{ status: 400 }]);
    const { code, stdout, stderr } = await reset(lab);
    assert.equal(code, 1);
    assert.match(stdout + stderr, /context is as it was/);
    await talk(pane, "still there?");
    assert(lab.model.requests.all.at(-1).body.includes(OLD_WORDS));
    assert.deepEqual([(await agent(lab, "luna")).session_id, continuations(lab)], [session_id, []]);
  });
}

for (const harness of ["claude", "pi"]) {
  tmuxTest(`${harness}: an agent resets itself and no other, and a draft survives`, async (lab) => {
    const pane = await launch(
      lab,
      harness,
      "luna",
      ...harness === "claude" ? ["--allowedTools=Bash"] : [],
    );
    await launch(lab, "pi", "nova");
    await talk(pane);
    const refused = await lab.run(
      ["hcom", "reset", "nova", "--note", "x"],
      await asAgent(lab, "luna"),
    );
    assert.match(refused.stderr, /resets only itself/);

    const turn = Promise.withResolvers();
    const prompt = lab.model.prompt({ shell: "hcom reset --note 'my own note'" }, {
      after: turn.promise,
    });
    await pane.submit(prompt);
    assert.match((await lab.model.request(prompt, 1)).results[0], /End your turn now/);
    await pane.keys("-l", "half a thought");
    await pane.shows("half a thought");
    turn.resolve();
    const { body } = await continued(lab, "my own note");
    assert(!body.includes("half a thought"));
    await pane.shows(/Your context was reset[^]*half a thought/);
  });
}

tmuxTest("pi: a handoff keeps what the agent wrote before a tool call", async (lab) => {
  await talk(await launch(lab, "pi", "luna"), "hello");
  lab.model.when(ASKS_FOR_HANDOFF, [{ say: "the first half", shell: "true" }, {
    say: "the second half",
  }]);
  await lab.ok(["hcom", "reset", "luna"]);
  assert.match((await continued(lab, "the second half")).prompt, /the first half/);
});

tmuxTest("pi: a model that was chosen in the UI outlasts a reset", async (lab) => {
  const pane = await launch(lab, "pi", "luna", "--model", "first/beta");
  await pane.submit("/model second/gamma");
  await running(lab, "luna", ({ model }) => /gamma/.test(model));
  await talk(pane);
  assert.equal((await reset(lab, "--note", "go on")).code, 0);
  assert.partialDeepStrictEqual(await continued(lab, "go on"), {
    provider: "second",
    model: "gamma",
  });
});

tmuxTest(
  "claude: the new context starts with its mode, and a hook that blocks the handoff fails soon",
  async (lab) => {
    const command = `! grep -q 'about to be reset' || exit 2`;
    lab.write(`${lab.home}/.claude/settings.json`, {
      hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command }] }] },
    });
    const pane = await launch(lab, "claude", "luna", "--permission-mode", "plan");
    await talk(pane);
    assert.match((await reset(lab)).stderr, /context is as it was.*input_not_accepted/);
    await pane.keys("C-u");
    assert.equal((await reset(lab, "--note", "plan on")).code, 0);
    assert((await continued(lab, "plan on")).body.includes("Plan mode is active"));
  },
);

tmuxTest("claude: a background shell does not hold up a reset", async (lab) => {
  const pane = await launch(lab, "claude", "luna", "--allowedTools=Bash");
  await talk(
    pane,
    `${OLD_WORDS} ${
      lab.model.prompt({ tool: "Bash", input: { command: "sleep 600", run_in_background: true } })
    }`,
  );
  assert(lab.processes().some(({ command }) => command === "sleep 600"));
  assert.equal((await reset(lab, "--note", "beside a shell")).code, 0);
  await continued(lab, "beside a shell");
});

async function giveGoal(lab, pane) {
  const turn = Promise.withResolvers();
  // The goal's turns end at once until the reset is scheduled, and for ever hang after it.
  lab.model.when(
    'source="goal"',
    ({ body }) => [body.includes(OLD_WORDS) ? { after: turn.promise } : HANG],
  );
  await pane.submit("/goal Ship the parser");
  await lab.model.request('source="goal"');
  return turn.resolve;
}

tmuxTest("codex: a goal carries over, also after a stop and a resume", async (lab) => {
  const pane = await openUi(lab, "codex", ["hcom", "codex", "--as", "luna", "--yolo"]);
  await talk(pane);
  await lab.ok(["hcom", "stop", "luna"]);
  await pane.exitCode();
  await pane.start("hcom", "resume", "luna");
  await running(lab, "luna", ({ activity }) => activity === "idle");
  await pane.shows(READY.codex);
  const endTurn = await giveGoal(lab, pane);
  const started = reset(lab, "--note", "with a goal");
  await running(lab, "luna", ({ reset }) => reset === "running");
  endTurn();
  const { code, stderr } = await started;
  assert.equal(code, 0, `${stderr}\n${await pane.screen()}`);
  const { session_id } = await agent(lab, "luna");
  const { body } = await lab.model.requests.find(({ thread, prompt }) =>
    thread === session_id && prompt.includes('source="goal"')
  );
  assert.deepEqual(
    [body.includes("Ship the parser"), body.includes("with a goal"), body.includes(OLD_WORDS)],
    [true, true, false],
  );
  assert.equal(continuations(lab).length, 1);
});

tmuxTest("codex: a restricted one with a goal is refused, with its context intact", async (lab) => {
  const pane = await launch(lab, "codex", "luna");
  await talk(pane);
  await giveGoal(lab, pane);
  const { session_id } = await agent(lab, "luna");
  const { code, stdout, stderr } = await reset(lab, "--note", "never");
  assert.equal(code, 1);
  assert.match(stdout + stderr, /goal/);
  assert.deepEqual([(await agent(lab, "luna")).session_id, continuations(lab)], [session_id, []]);
  assert.match(await pane.screen(), /Pursuing goal/);
});

tmuxTest("codex: a draft holds a reset up until it is abandoned, and stays", async (lab) => {
  const pane = await launch(lab, "codex", "luna");
  await talk(pane);
  await pane.keys("-l", "half a thought");
  await pane.shows("half a thought");
  const started = reset(lab, "--note", "never");
  await running(lab, "luna", ({ reset }) => reset === "running");
  await lab.ok(["hcom", "reset", "luna", "--abandon"]);
  assert.equal((await started).code, 1);
  await pane.keys("Enter");
  assert((await lab.model.request("half a thought")).body.includes(OLD_WORDS));
  await settled(lab, "luna");
  await eventually("no reset", async () => (await agent(lab, "luna")).reset === null);
  assert.deepEqual(continuations(lab), []);
});
