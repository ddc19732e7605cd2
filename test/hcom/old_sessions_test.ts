/** Sessions that old releases saved. Today's plain harness, in a lab of its own, is the control. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { PROJECT } from "../lab/harnesses.ts";
import { configureCodex } from "../lab/homes.ts";
import { Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { probe, probeCommand } from "../lab/probe.ts";
import { FIRST_PROMPT, inspect } from "../lab/sessions.ts";

const FIXTURES = readdirSync(`${PROJECT}/fixtures/old`, { recursive: true })
  .filter((path) => path.endsWith(".json")).map((path) => path.slice(0, -".json".length)).sort();
const TOO_OLD = "codex-0.29.0/read-only";
const MODELS = { codex: "gpt-5", claude: "claude-sonnet-4-6", pi: "beta" };

/** Puts a fixture's files in the lab's home, and returns the id of its session. */
function restore(lab: Lab, name: string, edit = (text: string) => text): string {
  const text = edit(Deno.readTextFileSync(`${PROJECT}/fixtures/old/${name}.json`))
    .replaceAll("/home/user", lab.root).replaceAll("-home-user", lab.root.replaceAll("/", "-"));
  const { id, files } = JSON.parse(text);
  for (const [path, records] of Object.entries(files)) {
    lab.write(`${lab.home}/${path}`, records.map((one) => JSON.stringify(one) + "\n").join(""));
  }
  return id;
}

const PLAIN = {
  codex: (id) => ["codex", "exec", "--skip-git-repo-check", "resume", id],
  claude: (id) => ["claude", "-p", "--resume", id],
  pi: (id) => ["pi", "-p", "--session", id],
};

/** What a resume was, with the recorded conversation as the model got it. */
async function resumed(lab: Lab, words: string[]) {
  // A run that denies the probe its command ends as failed, and has still shown what it is.
  const found = await probe(lab, (prompt) => lab.run([...words, prompt]));
  const history = lab.model.turns().at(-1)!.body.match(
    /the earlier conversation|a later question|"ok"/g,
  );
  return { ...found, history };
}

for (const name of FIXTURES.filter((name) => name !== TOO_OLD)) {
  const [harness] = name.split("-");
  labTest(`${name} is listed, and resumes with its history and no wider`, async (lab) => {
    await using control = new Lab();
    const id = restore(lab, name);
    restore(control, name);
    // A config that is wider than any fixture shows whether the recorded sandbox is the one in force.
    for (const one of [lab, control]) configureCodex(one, { sandbox_mode: "danger-full-access" });
    const rows = (await lab.ok(["hcom", "sessions", "--json"])).json;
    const { model, cwd, title } = rows.find((row) => row.id === id);
    assert.deepEqual([model, cwd], [MODELS[harness], lab.cwd]);
    assert.equal(title, FIRST_PROMPT);
    const [plain, ours] = await Promise.all([
      resumed(control, PLAIN[harness](id)),
      resumed(lab, ["hcn", "run", harness, "--resume", id, "--saved-settings"]),
    ]);
    assert.deepEqual(ours.history, plain.history);
    assert(ours.history || name.endsWith("compaction"));
    assert.deepEqual([ours.provider, ours.model], [plain.provider, model]);
    assert.deepEqual(ours.writes.filter((folder) => !plain.writes.includes(folder)), []);
    assert(plain.connects || !ours.connects);
    if (harness !== "codex") return;
    assert.deepEqual(
      [ours.effort, ours.writes, ours.connects],
      ["high", name.endsWith("workspace-write") ? ["app"] : [], false],
    );
  });
}

labTest("a format that Codex no longer resumes is named as too old", async (lab) => {
  const id = restore(lab, TOO_OLD);
  const plain = await lab.run([...PLAIN.codex(id), "go on"]);
  assert.notEqual(plain.code, 0, plain.stderr);
  const [row] = (await lab.ok(["hcn", "sessions", "--all", "--json"])).json;
  assert.match(row.unreadable.detail, /too old/);
  assert.match((await inspect(lab, "codex", id)).detail, /too old/);
  assert.match((await lab.run(["hcom", "resume", id])).stderr, /too old/);
});

labTest("an old rollout's retired policy and sandbox keys still resume", async (lab) => {
  const name = "codex-0.42.0/workspace-write";
  const id = restore(lab, name, (text) => text.replace('"never"', '"on-failure"'));
  assert.match((await inspect(lab, "codex", id)).detail, /too old to name the model's provider/);
  const words = ["hcn", "run", "codex", "--resume", id];
  assert.deepEqual((await probeCommand(lab, [...words, "--saved-settings"])).writes, ["app"]);
  const other = restore(lab, "codex-0.87.0/workspace-write");
  configureCodex(lab, { sandbox_mode: "read-only" });
  assert.deepEqual((await probeCommand(lab, words.with(-1, other))).writes, []);
});

labTest("an old Claude session takes its [1m] from the settings, as in Claude", async (lab) => {
  const id = restore(lab, "claude-2.1.112/plain");
  for (const model of ["claude-opus-4-6[1m]", "claude-sonnet-4-6[1m]"]) {
    lab.write(`${lab.home}/.claude/settings.json`, { model });
    const [row] = (await lab.ok(["hcn", "sessions", "--json"])).json;
    const flags = ["--no-session-persistence", "--output-format=json"];
    const { modelUsage } = (await lab.ok([...PLAIN.claude(id), ...flags, "go on"])).json;
    assert.deepEqual([row.model], Object.keys(modelUsage));
  }
});

for (const name of ["codex-0.42.0/workspace-write", "pi-0.27.9/plain"]) {
  tmuxTest(`${name} resumes in its UI with the settings that were listed`, async (lab) => {
    // Codex offers an upgrade of a model that it knows to be old, in a dialog.
    const id = restore(lab, name, (text) => text.replaceAll("gpt-5", "old-model"));
    const [row] = (await lab.ok(["hcn", "sessions", "--json"])).json;
    const pane = await lab.pane();
    const { model, effort } = await probe(lab, async (prompt, done) => {
      await pane.start("hcom", "resume", id.slice(0, 8), prompt);
      await pane.shows(done);
    });
    assert.deepEqual([model, effort ?? "off"], [row.model, row.effort]);
  });
}
