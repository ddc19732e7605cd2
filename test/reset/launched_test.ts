/** `hcom reset`, with nothing installed but Baton. */
import assert from "node:assert/strict";
import { agent, running } from "../hcom/agents.ts";
import { tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { openUi } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { launch, settled } from "../mail/team.ts";
import { ASKS_FOR_HANDOFF, continuations, continued, OLD_WORDS, reset, talk } from "./launched.ts";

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
