/** `hcom list` against real harnesses, at each point of a day's work. */
import assert from "node:assert/strict";
import { labTest, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { clear, openUi, probePane } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { events, running } from "./agents.ts";
import { launch, listed, reasonFor } from "./watched.ts";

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
