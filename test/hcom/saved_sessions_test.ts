/** Sessions that nobody watched: where they are now, what the person chose, and how they are named. */
import assert from "node:assert/strict";
import { findSession } from "../../lib/settings/read.ts";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import type { Pane } from "../lab/pane.ts";
import { openUi } from "../lab/probe.ts";
import {
  claudeSession,
  codexSession,
  FIRST_PROMPT,
  inspect,
  piSession,
  sessionFile,
} from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { events, running } from "./agents.ts";

const listed = async (lab: Lab, ...flags: string[]) =>
  (await lab.ok(["hcn", "sessions", "--json", ...flags])).json;

async function turn(pane: Pane, ...steps) {
  const done = `done ${crypto.randomUUID().slice(0, 8)}`;
  const prompt = pane.lab.model.prompt(...steps, { say: done });
  await pane.submit(prompt);
  await pane.shows(done);
  return pane.lab.model.request(prompt, steps.length);
}

/** Runs one of Claude's commands, and accepts the dialog that it may open first. */
async function command(pane: Pane, text: string, printed: string) {
  await pane.submit(text);
  const [shown] = await pane.shows(new RegExp(`${printed}|❯ 1\\. Yes`));
  if (shown.startsWith("❯")) {
    await eventually(() => pane.screen(), async () => {
      await pane.keys("Enter");
      return (await pane.screen()).includes(printed);
    });
  }
}

/** The folder in which `hcn run` continues a session, as its tool call sees it. */
async function folderOfRun(lab: Lab, id: string) {
  const prompt = lab.model.prompt({ shell: "pwd" });
  await lab.ok(["hcn", "run", "claude", "--resume", id, "--saved-settings", prompt]);
  return (await lab.model.request(prompt, 1)).results[0].split("\n")[0];
}

tmuxTest(
  "Claude's commands after its last turn are kept: folder, model, effort, title",
  async (lab) => {
    const [id, moved, added] = [crypto.randomUUID(), `${lab.root}/outside`, `${lab.root}/ex tra`];
    lab.write(`${added}/keep`, "");
    const trusted = [lab.cwd, moved, added].map((path) => [path, { hasTrustDialogAccepted: true }]);
    lab.write(`${lab.home}/.claude.json`, {
      hasCompletedOnboarding: true,
      projects: Object.fromEntries(trusted),
    });
    const flags = ["--model=claude-opus-4-6", "--effort=low", "--permission-mode=acceptEdits"];
    const pane = await openUi(lab, "claude", ["claude", "--session-id", id, ...flags]);
    await turn(pane);
    await command(pane, `/add-dir ${added}`, "as a working directory for");
    await command(pane, "/model sonnet", "Set model to");
    await command(pane, "/effort high", "Set effort level to");
    await command(pane, "/rename my title", "Session renamed");
    await command(pane, `/cd ${moved}`, "Moved to");
    await pane.submit("/exit");
    await pane.exitCode();
    // The commands also changed the defaults, which must not be what makes the resume right.
    lab.remove(`${lab.home}/.claude/settings.json`);
    assert.deepEqual(await listed(lab), []);
    const [row] = (await lab.ok(["hcom", "sessions", "--json", "--cwd", `${moved}/`])).json;
    assert.deepEqual([row.id, row.cwd, row.title], [id, moved, "my title"]);
    assert.deepEqual((await findSession("claude", id, lab, { limits: true })).folders, [added]);
    const prompt = lab.model.prompt({ shell: "pwd" });
    await pane.start("hcom", "resume", id, prompt);
    const { model, effort, results } = await lab.model.request(prompt, 1);
    assert.match(model, /sonnet/);
    assert.deepEqual([effort, results[0].split("\n")[0]], ["high", moved]);
  },
);

labTest(
  "a Claude session that entered a worktree goes on there, whatever twin it left",
  async (lab) => {
    await lab.ok(["git", "init", "-q"]);
    await lab.ok([
      "git",
      "-c",
      "user.name=a",
      "-c",
      "user.email=a@b",
      "commit",
      "--allow-empty",
      "-m.",
    ]);
    const id = await claudeSession(lab);
    const stale = lab.read(await sessionFile(lab, id));
    const enter = lab.model.prompt({ tool: "EnterWorktree", input: { name: "w" } });
    await lab.ok(["claude", "-p", "--resume", id, "--allowedTools=EnterWorktree", "--", enter]);
    lab.write(`${lab.home}/.claude/projects/backup/${id}.jsonl`, stale);
    const worktree = `${lab.cwd}/.claude/worktrees/w`;
    assert.deepEqual((await listed(lab, "--all")).map(({ cwd }) => cwd), [worktree]);
    assert.equal(await folderOfRun(lab, id), worktree);
  },
);

labTest(
  "a skill's model and effort last one turn, and [1m] outlives a file that omits it",
  async (lab) => {
    lab.write(
      `${lab.home}/.claude/skills/quick/SKILL.md`,
      "---\nname: quick\ndescription: Quick\nmodel: claude-opus-4-6\neffort: max\n---\nBe quick.",
    );
    const flags = ["--model", "claude-sonnet-4-6[1m]", "--effort", "low"];
    const id = await claudeSession(lab, flags);
    await lab.ok(["claude", "-p", "--resume", id, ...flags, "--", "/quick"]);
    assert.equal(lab.model.turns().at(-1)!.model, "claude-opus-4-6");
    const choices = async () =>
      (await listed(lab)).map(({ model, effort }) => `${model} ${effort}`);
    assert.deepEqual(await choices(), ["claude-sonnet-4-6[1m] low"]);
    const file = await sessionFile(lab, id);
    lab.write(file, lab.read(file)!.replace(/"(requestedModel|inPlaceOfModel)":"[^"]*",/g, ""));
    assert.deepEqual(await choices(), ["claude-sonnet-4-6[1m] low"]);
    lab.remove(file);
    await lab.ok(["claude", "-p", ...flags, "--", "/quick"]);
    assert.deepEqual(await choices(), ["claude-sonnet-4-6[1m] null"]);
  },
);

tmuxTest(
  "Codex is asked at plan mode's effort, and leaves that mode at the person's own",
  async (lab) => {
    const launch = ["hcom", "codex", "--as", "luna", "-c", 'model_reasoning_effort="xhigh"'];
    const pane = await openUi(lab, "codex", launch);
    await turn(pane);
    await pane.shows("Worked for");
    await pane.keys("BTab");
    await pane.shows("Plan mode");
    const { effort: planning, thread } = await turn(pane);
    assert.notEqual(planning, "xhigh");
    await lab.ok(["hcom", "stop", "luna"]);
    assert.equal((await inspect(lab, "codex", thread!)).effort, planning);
    await lab.ok(["hcom", "ask", "luna", "still planning"]);
    assert.equal((await lab.model.request("still planning")).effort, planning);
    const again = await lab.pane();
    await again.start("hcom", "resume", "luna");
    await again.shows("Plan mode (shift+tab to cycle)");
    await again.keys("BTab");
    await eventually(
      () => again.screen(),
      async () => !/shift\+tab to cycle/.test(await again.screen()),
    );
    assert.equal((await turn(again)).effort, "xhigh");
  },
);

labTest(
  "a Pi file that was renamed, and is reached by a link, is still its session",
  async (lab) => {
    const id = await piSession(lab);
    const file = await sessionFile(lab, id);
    Deno.renameSync(file, `${lab.root}/kept`);
    Deno.symlinkSync(`${lab.root}/kept`, file.replace(/[^/]+$/, "notes.jsonl"));
    assert.deepEqual((await listed(lab)).map((row) => row.id), [id]);
    for (const words of [["pi", "-p", "--session", id], ["hcn", "run", "pi", "--resume", id]]) {
      await lab.ok([...words, "go on"]);
      assert.match(lab.model.turns().at(-1)!.body, new RegExp(FIRST_PROMPT));
    }
  },
);

tmuxTest("hcom sessions shows who has what, and its ids resume and fork", async (lab) => {
  const title = "\x1b]0;private\x07 words\n" + "長い題".repeat(40);
  await Promise.all([
    lab.ok(["pi", "-p", "--session-id", "luna-1", title]),
    lab.ok(["pi", "-p", "--session-id", "luna-2nd-try", "second"]),
    codexSession(lab),
  ]);
  const vague = await lab.run(["hcom", "resume", "luna"]);
  assert.equal(vague.code, 1);
  assert.match(
    vague.stderr,
    /luna-1 \(pi\).*luna-2nd-try \(pi\)|luna-2nd-try \(pi\).*luna-1 \(pi\)/,
  );
  const pane = await openUi(lab, "pi", ["hcom", "resume", "luna-2", "--as", "luna"]);
  await running(lab, "luna", ({ session_id }) => session_id === "luna-2nd-try");
  const narrow = await lab.pane(64);
  await narrow.start("hcom", "sessions");
  assert.equal(await narrow.exitCode(), 0);
  const screen = await lab.tmux("capture-pane", "-p", "-t", narrow.id);
  assert.equal(screen.trim().split("\n").length, 6, screen);
  assert.match(screen, /^luna-2nd +pi +\d+s +luna .* second$/m);
  assert.match(screen, /^luna-1 .* \]0;private.*…$/m);
  assert.match(screen, /codex .* the earlier/);
  await pane.submit("/new");
  await pane.shows("New session started");
  await turn(pane);
  await lab.ok(["hcom", "stop", "luna"]);
  assert.match((await lab.ok(["hcom", "sessions"])).stdout, /^luna-2nd .* \(luna\) /m);
  // The name now wins over the two ids that start with it.
  await openUi(lab, "pi", ["hcom", "resume", "luna"]);
  await openUi(lab, "pi", ["hcom", "fork", "LUNA-2N", "--as", "nova"]);
  const [started] = await events(lab, "--agent", "nova");
  assert.equal(started.data.source_session, "luna-2nd-try");
  const kept = [
    await listed(lab),
    await events(lab),
    vague.stderr,
    lab.read(`${lab.state}/baton.db`),
  ];
  assert.doesNotMatch(JSON.stringify(kept), /private|長い/);
});

tmuxTest("Codex's reviews and side chats are not listed as sessions", async (lab) => {
  const pane = await openUi(lab, "codex", ["codex", "--no-daemon"]);
  const { thread } = await turn(pane);
  for (const command of ["/review", "/side"]) {
    const prompt = lab.model.prompt({ say: `end of ${command}` });
    await pane.submit(`${command} ${prompt}`);
    await pane.shows(`end of ${command}`);
  }
  const { stdout } = await lab.ok(["sh", "-c", "ls ~/.codex/sessions/*/*/*/*"]);
  assert.equal(stdout.trim().split("\n").length, 3);
  assert.deepEqual((await listed(lab)).map((row) => row.id), [thread]);
});
