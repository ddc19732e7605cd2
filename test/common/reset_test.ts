/** `hcom reset` of each harness, with nothing installed but Baton. */
import assert from "node:assert/strict";
import { agent, running } from "../hcom/agents.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { openUi, probePane } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { arrivesOnce, asAgent, launch, send } from "../mail/team.ts";
import {
  ASKS_FOR_HANDOFF,
  continuations,
  continued,
  OLD_WORDS,
  reset,
  talk,
} from "../reset/launched.ts";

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
  opencode: ["--model", "second/gamma", "--agent", "plan"],
};

for (const harness of AGENTS) {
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
    await pane.escape();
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

// Codex is cleared by keys, so a draft holds its reset up.
for (const harness of AGENTS.filter((name) => name !== "codex")) {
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
