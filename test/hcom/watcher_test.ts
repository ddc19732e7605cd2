/** `hcom list` against real harnesses, at each point of a day's work. */
import assert from "node:assert/strict";
import { type Lab, labTest, PI_ON_NODE, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { clear, openUi, probePane } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { agent, events, running } from "./agents.ts";

const LAUNCHES = {
  claude: [["--model", "sonnet", "--effort", "low", "--permission-mode", "manual"], [
    "sonnet",
    "low",
    "default",
  ]],
  codex: [["-s", "read-only", "-c", "model_reasoning_effort=low"], [
    "first-model",
    "low",
    "read-only",
  ]],
  pi: [["--model", "first/beta", "--thinking", "low"], ["beta", "low", "unrestricted"]],
};

async function listed(lab: Lab, wanted: object) {
  let last;
  return await eventually(
    () => `${JSON.stringify(wanted)} in ${JSON.stringify(last)}`,
    async () =>
      (last = await agent(lab, "luna")) && Object.entries(wanted).every(([key, value]) =>
        last[key] === value
      ) && last,
  );
}

const launch = (lab: Lab, harness: string, ...more: string[]) =>
  openUi(lab, harness, ["hcom", harness, "--as", "luna", ...LAUNCHES[harness][0], ...more]);

async function reasonFor(lab: Lab) {
  return (await lab.run(["hcn", "doctor", "--json"])).json.checks.find(({ subject }) =>
    subject === "agent luna"
  )?.detail;
}

for (const [harness, [, [model, effort, permissions]]] of Object.entries(LAUNCHES)) {
  tmuxTest(
    `${harness}: the list is right through a turn, an approval, Escape, a failure and SIGKILL`,
    async (lab) => {
      const pane = await launch(lab, harness);
      await listed(lab, { activity: "idle", model, effort, permissions, pane: pane.id });

      const answer = Promise.withResolvers();
      await pane.submit(lab.model.prompt({ after: answer.promise }));
      await listed(lab, { activity: "working" });
      answer.resolve();
      const { context } = await listed(lab, { activity: "idle", resumable: true }).then(() =>
        running(lab, "luna", ({ context }) => context.tokens)
      );
      assert(context.window > context.tokens);

      if (harness !== "pi") {
        await lab.ok(["mkfifo", "../outside/gate"]);
        await pane.submit(
          lab.model.prompt({
            shell: "touch ../outside/began; cat ../outside/gate",
            escalate: true,
          }),
        );
        await listed(lab, { activity: "waiting", waiting_for: "Bash" });
        const { stdout } = await lab.ok(["hcom", "list"]);
        assert.match(
          stdout,
          new RegExp(`^luna +${harness} +waiting \\d+s: Bash .* ${pane.id}$`, "m"),
        );
        assert(stdout.split("\n").every(({ length }) => length <= 80));
        await pane.shows(/1\. Yes/);
        // Claude ignores a key that comes just as its dialog opens.
        await eventually("the command", async () => {
          if (/1\. Yes/.test(await pane.screen())) await pane.keys("Enter");
          return lab.read("../outside/began") !== null;
        });
        await listed(lab, { activity: "working", waiting_for: null });
        await Deno.writeTextFile(`${lab.root}/outside/gate`, "open");
        await listed(lab, { activity: "idle" });
      }

      await pane.submit(lab.model.prompt({ status: 400 }));
      const outcomes = async () => (await events(lab)).flatMap(({ data }) => data.outcome ?? []);
      await eventually("the failure", async () => (await outcomes()).at(-1) === "failed");
      await listed(lab, { activity: "idle" });

      // Under Deno, Escape hangs Pi.
      if (harness !== "pi" || PI_ON_NODE) {
        const prompt = lab.model.prompt(HANG);
        await pane.submit(prompt);
        await lab.model.request(prompt);
        await listed(lab, { activity: "working" });
        await pane.keys("Escape");
        await listed(lab, { activity: "idle" });
        assert.deepEqual([(await outcomes())[0], (await outcomes()).at(-1)], [
          "completed",
          "interrupted",
        ]);
      }

      await pane.submit(lab.model.prompt(HANG));
      Deno.kill((await listed(lab, { activity: "working" })).pid, "SIGKILL");
      await listed(lab, { status: "inactive", activity: null, model });
      assert.equal(
        (await events(lab)).findLast(({ type }) => type === "activity").data.action,
        "working",
      );
    },
    { bothTerminals: true },
  );

  tmuxTest(
    `${harness}: a killed launcher leaves the activity unknown, and doctor says why`,
    async (lab) => {
      const pane = await lab.pane();
      // The shell must not take the terminal back when the launcher dies.
      await pane.start(
        "sh",
        "-c",
        '"$@"; sleep 600',
        "sh",
        "hcom",
        harness,
        "--as",
        "luna",
        ...LAUNCHES[harness][0],
      );
      await listed(lab, { activity: "idle" });
      assert.equal(await reasonFor(lab), undefined);
      Deno.kill(
        lab.processes().find(({ command }) => /^\S+deno .*hcom\.ts/.test(command)).pid,
        "SIGKILL",
      );
      await listed(lab, { status: "active", activity: "unknown", activity_since: null });
      assert.match(await reasonFor(lab), /has been killed/);
    },
  );

  tmuxTest(`${harness}: a first prompt is never idle before its turn`, async (lab) => {
    await lab.ok([
      "hcom",
      harness,
      "--as",
      "luna",
      "--terminal",
      "tmux",
      ...LAUNCHES[harness][0],
      "--",
      lab.model.prompt({ say: "hi" }),
    ]);
    await listed(lab, { activity: "idle" });
    const seen = (await events(lab)).filter(({ type }) => type === "activity").map(({ data }) =>
      data.action
    );
    assert.deepEqual(seen.filter((action) => action !== "working"), ["turn-ended", "idle"]);
  });
}

tmuxTest(
  "Claude with its hooks off still runs and resumes, and its activity is unknown",
  async (lab) => {
    lab.write(".claude/settings.json", { disableAllHooks: true });
    await probePane(await launch(lab, "claude", "--allowedTools=Bash"));
    await listed(lab, { activity: "unknown", resumable: true });
    assert.match(await reasonFor(lab), /disableAllHooks/);
    await lab.ok(["hcom", "stop", "luna"]);
    await lab.ok(["hcom", "ask", "luna", "again"]);
    assert.match(lab.model.turns("again")[0].body, /probed/);
  },
);

tmuxTest(
  "Claude's changes of model, effort and mode show at once, and in the events",
  async (lab) => {
    const pane = await launch(lab, "claude");
    await pane.submit("/model opusplan");
    await listed(lab, { model: "opusplan" });
    await pane.submit("/effort high");
    await listed(lab, { effort: "high" });
    await pane.keys("BTab");
    await listed(lab, { permissions: "acceptEdits" });
    assert.partialDeepStrictEqual(
      (await events(lab)).findLast(({ type }) => type === "settings").data,
      {
        model: "opusplan",
        effort: "high",
        permissions: "acceptEdits",
      },
    );
  },
);

tmuxTest(
  "Codex's name follows /clear and /resume, and no subagent, tool's thread or side chat",
  async (lab) => {
    const pane = await launch(lab, "codex");
    await probePane(pane);
    const first = await listed(lab, { resumable: true });
    await clear(pane, "codex");
    await listed(lab, { transcript_path: null, activity: "idle" });
    const inner = [
      lab.model.prompt({ say: "a" }),
      lab.model.prompt({ say: "b" }),
      lab.model.prompt({ shell: "true", escalate: true }, { say: "aside is done" }),
    ];
    await pane.submit(lab.model.prompt(
      { namespace: "multi_agent_v1", tool: "spawn_agent", input: { message: inner[0] } },
    ));
    await lab.model.request(inner[0]);
    await listed(lab, { activity: "idle" });
    await pane.submit(lab.model.prompt(
      { namespace: "mcp__codex_tui", tool: "create_thread", input: { prompt: inner[1] } },
      { say: "both are open" },
    ));
    await listed(lab, { activity: "waiting" });
    await pane.shows("Allow");
    await pane.keys("Enter");
    await lab.model.requests.find(({ prompt }) => prompt.startsWith("<environment_context>"));
    await pane.shows("both are open");
    const second = await listed(lab, { activity: "idle" });
    await pane.submit(`/resume ${first.session_id}`);
    await listed(lab, { session_id: first.session_id });
    await pane.shows("probed");
    await pane.submit(`/side ${inner[2]}`);
    await listed(lab, { activity: "waiting", waiting_for: "Bash" });
    await pane.shows("Yes, proceed");
    await pane.keys("y");
    await pane.shows("aside is done");
    await listed(lab, { activity: "idle" });
    await lab.ok(["hcom", "stop", "luna"]);
    const bound = (await events(lab)).filter(({ type }) => type === "session").map(({ data }) =>
      data.session_id
    );
    assert.deepEqual(bound, [first.session_id, second.session_id, first.session_id]);
  },
);

tmuxTest("Claude's name stays with its UI when /fork starts a background copy", async (lab) => {
  const pane = await launch(lab, "claude", "--allowedTools=Bash");
  await probePane(pane);
  const { session_id } = await listed(lab, { activity: "idle", resumable: true });
  const prompt = lab.model.prompt(HANG);
  await pane.submit(`/fork ${prompt}`);
  await lab.model.request(prompt);
  await listed(lab, { activity: "idle", session_id });
  assert.deepEqual(
    (await events(lab)).flatMap(({ type, data }) => type === "session" ? data.session_id : []),
    [session_id],
  );
});

tmuxTest(
  "Claude's name follows a conversation that Left has moved to the background",
  async (lab) => {
    const pane = await launch(lab, "claude", "--allowedTools=Bash");
    await probePane(pane);
    const before = await listed(lab, { activity: "idle", resumable: true });
    await pane.keys("Left");
    await pane.shows(/moved to the background/);
    await eventually("the job to report", async () => {
      const { stdout } = await lab.run(["sh", "-c", `cat ${lab.state}/run/*/reports/*.json.*`]);
      return stdout.includes('"sonnet"');
    });
    await pane.keys("Escape");
    await eventually(
      () => pane.screen(),
      async () => !/moved to the background/.test(await pane.screen()),
    );
    await pane.shows(READY.claude);
    const answer = Promise.withResolvers();
    const prompt = lab.model.prompt({ after: answer.promise });
    await pane.submit(prompt);
    await listed(lab, { activity: "working" });
    answer.resolve();
    const after = await running(
      lab,
      "luna",
      ({ activity, session_id }) => activity === "idle" && session_id !== before.session_id,
    );
    assert(lab.read(after.transcript_path).includes(prompt));
    // The job is Claude's daemon's, and goes on. It keeps a second writer out.
    await lab.ok(["hcom", "stop", "luna"]);
    assert.match((await lab.run(["hcom", "ask", "luna", "hi"])).stderr, /session-in-use/);
  },
);

tmuxTest("Pi's /resume refuses a session that another agent has open", async (lab) => {
  await probePane(await launch(lab, "pi"));
  const { transcript_path: file } = await listed(lab, { activity: "idle", resumable: true });
  const before = lab.read(file);
  const pane = await openUi(lab, "pi", ["hcom", "pi", "--as", "nova"]);
  await pane.submit("/resume");
  await pane.shows("task-1-go");
  await pane.keys("Enter");
  await pane.shows("luna has that session open");
  await probePane(pane);
  assert.equal(lab.read(file), before);
});

labTest(
  "list --watch prints each change, and every refusal under --json is one object",
  async (lab) => {
    const watch = lab.spawn(["hcom", "list", "--watch", "--json"]);
    await watch.events.find((list) => list.length === 0);
    await lab.ok(["hcom", "start", "--as", "luna"]);
    await watch.events.find(([first]) => first?.name === "luna" && first.activity === "unknown");
    const refusals = [
      [["hcom", "list", "nobody"], "unknown-agent"],
      [["hcom", "events", "--last", "x"], "usage"],
      [["hcom", "start", "--as", "no good"], "invalid-name"],
      [["hcn", "sessions", "--cwd", "/none"], "cwd-refused"],
      [["hcn", "inspect", "pi", "--argv"], "invalid-option-value"],
      [["foreman", "show", "--nope"], "usage"],
    ];
    for (const [words, error] of refusals) {
      const { code, stdout, stderr } = await lab.run([...words, "--json"]);
      assert.deepEqual(
        [code > 0, JSON.parse(stdout || stderr).error],
        [true, error],
        words.join(" "),
      );
    }
  },
);
