import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { codexSession, READY, sessionFile, SESSIONS } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

async function ls(lab: Lab, flags: string[] = [], options = {}) {
  const { code, events, stdout } = await lab.run(["hcn", "transcript", "ls", ...flags], options);
  assert(events.every(({ schemaVersion }) => schemaVersion === 1));
  assert.deepEqual([events.at(-1).kind, events.at(-1).exitCode], ["session-list-result", code]);
  const rows = events.filter(({ kind }) => kind === "session");
  return { source: events[0], rows, ids: rows.map(({ id }) => id), result: events.at(-1), stdout };
}

labTest("transcript ls lists what the real harnesses saved, newest first", async (lab) => {
  const start = new Date().toISOString();
  const ids = [];
  for (const name of ["codex", "claude", "pi"]) ids.unshift(await SESSIONS[name](lab));
  const { source, rows, result, stdout, ids: listed } = await ls(lab, ["--headless"]);
  assert.deepEqual([source.kind, source.harnesses, source.scope], [
    "session-list-source",
    ["codex", "claude", "pi", "opencode"],
    { workspace: lab.cwd, headless: true, limit: null },
  ]);
  assert.deepEqual([listed, rows.map(({ mode }) => mode)], [ids, [
    "unknown",
    "headless",
    "headless",
  ]]);
  for (const row of rows) {
    const { size, mtime } = Deno.statSync(row.file);
    assert.deepEqual(
      [row.file, row.cwd, row.sizeBytes, row.lastWriteAt, row.readable, row.blocked],
      [await sessionFile(lab, row.id), lab.cwd, size, mtime.toISOString(), true, null],
    );
    assert(row.startedAt >= start && row.startedAt <= row.lastWriteAt, row.startedAt);
    const store = result.harnesses.find(({ harness }) => harness === row.harness);
    assert(row.file.startsWith(store.storeRoot) && store.matched === 1);
  }
  assert.deepEqual([result.status, result.rowsReturned, result.more], ["complete", 3, false]);
  assert.doesNotMatch(stdout, /earlier conversation/);

  assert.deepEqual((await ls(lab)).ids, [ids[0]]);
  const cut = await ls(lab, ["--headless", "--limit", "2"]);
  assert.deepEqual([cut.ids, cut.result.more], [ids.slice(0, 2), true]);
  assert.deepEqual(
    (await ls(lab, ["--headless", "--since-time", rows[1].lastWriteAt])).ids,
    cut.ids,
  );
  assert.deepEqual((await ls(lab, ["--headless", "--harness", "codex,pi"])).ids, [ids[0], ids[2]]);
  const away = (...flags) => ls(lab, ["--headless", ...flags], { cwd: lab.home });
  assert.deepEqual((await away()).ids, []);
  assert.deepEqual((await away("--all-workspaces")).ids, ids);
  assert.deepEqual((await away("--cwd", lab.cwd)).ids, ids);
});

for (const name of ["codex", "claude"]) {
  tmuxTest(`a session from the UI of ${name} is interactive`, async (lab) => {
    const pane = await lab.pane();
    await pane.start(name);
    await pane.shows(READY[name]);
    await pane.submit("hello there");
    await pane.shows(/[●•] ok/);
    const { mode } = await eventually("the session", async () => (await ls(lab)).rows[0]);
    assert.equal(mode, "interactive");
  });
}

labTest("transcript ls goes past a packed file, a damaged one and a broken store", async (lab) => {
  const file = await sessionFile(lab, await codexSession(lab));
  const [text, { rows: [plain] }] = [lab.read(file), await ls(lab, ["--headless"])];
  lab.remove(file);
  lab.write(`${file}.zst`, zstdCompressSync(text));
  const [packed] = (await ls(lab, ["--headless"])).rows;
  assert.deepEqual([packed.mode, packed.startedAt], ["headless", plain.startedAt]);

  lab.write(file, `${text}{"timestamp":"x","type":"turn_context","payload":{"cw`);
  const [damaged] = (await ls(lab, ["--headless", "--all-workspaces"])).rows;
  assert.deepEqual([damaged.readable, damaged.blocked.issue], [false, "settings-unavailable"]);

  const loop = `${lab.root}/loop`;
  Deno.symlinkSync(loop, loop);
  const env = { CLAUDE_CONFIG_DIR: loop };
  const { result } = await ls(lab, ["--headless", "--harness", "codex,claude,muse"], { env });
  assert.deepEqual([result.exitCode, result.status, result.harnesses.map(({ issue }) => issue)], [
    0,
    "partial",
    [null, "session-unavailable", "unsupported-harness"],
  ]);
  const failed = (await ls(lab, ["--harness", "claude"], { env })).result;
  assert.deepEqual([failed.exitCode, failed.status], [1, "failed"]);
});

labTest("transcript refuses bad flags, and `read`, in its own format", async (lab) => {
  for (
    const line of [
      "--bogus",
      "--harness nobody",
      "--limit -1",
      "--since-time 2027-01-01T00:00:00",
      "--since-time 2027-02-30T00:00:00Z",
      "--cwd /nowhere",
      "--cwd . --all-workspaces",
    ]
  ) {
    const { result } = await ls(lab, line.split(" "));
    assert.deepEqual([result.exitCode, result.status], [2, "refused"], line);
    assert(result.failure.issue && result.failure.message);
  }
  const { code, events: [result, ...more] } = await lab.run([
    "hcn",
    "transcript",
    "read",
    "codex",
    "--id",
    "x",
  ]);
  assert.deepEqual([code, more, result.kind, result.status, result.recordsReturned], [
    2,
    [],
    "result",
    "refused",
    0,
  ]);
  assert.match(result.failure.message, /no `transcript read`/);
});
