/** An upgrade in the middle of a day: the first release, from `fixtures/state/1.tar.gz`, is still running. */
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { agent, events, running } from "../hcom/agents.ts";
import { ownInstall } from "../lab/faults.ts";
import { PROJECT } from "../lab/harnesses.ts";
import { INSTALL, type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { clear, openUi, probePane } from "../lab/probe.ts";
import { codexSession } from "../lab/sessions.ts";
import { Foreman } from "../reset/foreman.ts";
import { fixture } from "../unit/homes.ts";

/** Installs the first release, and returns the function that upgrades it in place. */
async function installRelease(lab: Lab) {
  const [source, root] = [`${lab.root}/release`, `${lab.root}/own`];
  await lab.ok(["mkdir", source]);
  await lab.ok(["tar", "-xzf", `${PROJECT}/fixtures/state/1.tar.gz`, "-C", source]);
  await lab.ok([Deno.execPath(), "task", "install", "--root", root], { cwd: source });
  lab.env.PATH = lab.env.PATH.replace(INSTALL, root);
  return () => ownInstall(lab);
}

const FLAGS = {
  claude: ["--permission-mode", "manual", "--allowedTools=Bash", "--model", "claude-sonnet-4-6"],
  codex: ["-s", "read-only"],
  pi: ["--model", "first/beta"],
};

for (const [harness, flags] of Object.entries(FLAGS)) {
  tmuxTest(
    `${harness}: an agent that the first release runs is listed, followed, stopped and resumed`,
    async (lab) => {
      const upgrade = await installRelease(lab);
      const pane = await openUi(lab, harness, ["hcom", harness, "--as", "luna", ...flags]);
      const before = await probePane(pane);
      const { principal, session_id } = await running(lab, "luna");
      upgrade();
      assert.partialDeepStrictEqual(await agent(lab, "luna"), {
        principal,
        status: "active",
        activity: "unknown",
      });
      await clear(pane, harness);
      await probePane(pane);
      const cleared = await running(lab, "luna", (now) => now.session_id !== session_id);
      await lab.ok(["hcom", "stop", "luna"]);
      await pane.exitCode();
      const after = await probePane(await openUi(lab, harness, ["hcom", "resume", "luna"]));
      assert.deepEqual({ ...after, tools: [] }, { ...before, tools: [] });
      await running(
        lab,
        "luna",
        (now) =>
          now.activity === "idle" && now.principal === principal &&
          now.session_id === cleared.session_id,
      );
    },
  );
}

labTest("a request that waits under the first release is answered by this one", async (lab) => {
  const upgrade = await installRelease(lab);
  await lab.ok(["sh", "-c", "hcom start --as luna; :"], {
    env: { CODEX_THREAD_ID: await codexSession(lab) },
  });
  const asking = lab.spawn([
    "hcom",
    "ask",
    "luna",
    "--json",
    lab.model.prompt({ shell: "touch approved", escalate: true }),
  ]);
  const { requestId } = await asking.event("approval-request");
  upgrade();
  assert.equal((await lab.ok(["hcom", "approvals", "--json"])).json[0].requestId, requestId);
  await lab.ok(["hcom", "approve", requestId, "once"]);
  assert.deepEqual([(await asking.done).code, lab.read("approved")], [0, ""]);
  assert.equal((await events(lab)).at(-1).data.action, "stopped");
});

tmuxTest(
  "a reset that the first release scheduled, from a stow of no foreman, is admitted by this one",
  async (lab) => {
    const upgrade = await installRelease(lab);
    const record = {
      id: "early",
      capture: "Go on",
      unresolved_work: [],
      gaps: [],
      required_reads: [lab.write("notes.md", "x")],
    };
    await lab.ok(["foreman", "stow", "--record", lab.write("stow.json", record)]);
    const foreman = await Foreman.start(lab, "claude");
    const end = Promise.withResolvers();
    await foreman.reset({ after: end.promise }, "early");
    upgrade();
    assert.equal((await foreman.status("early")).status, "delivering");
    end.resolve();
    await foreman.delivered("early");
    assert.equal(foreman.continuations("early").length, 1);
    assert.equal((await lab.ok(["foreman", "show", "--foreman", "none"])).json.id, "early");
  },
);

/** Runs the migration one statement at a time, with each on the disk at once, and dies after the given one. */
const KILLER = `
import { DatabaseSync } from "node:sqlite";
const { exec } = DatabaseSync.prototype;
let left = Number(Deno.env.get("STEP"));
DatabaseSync.prototype.exec = function (sql) {
  if (sql.startsWith("BEGIN")) exec.call(this, "PRAGMA cache_size = 0");
  for (const statement of sql.replace(/--.*/g, "").split(";")) {
    exec.call(this, statement);
    if (left-- === 0) Deno.kill(Deno.pid, "SIGKILL");
  }
};`;

labTest("a migration that is killed after any statement loses nothing", async (lab) => {
  const rows = () => {
    const db = new DatabaseSync(`${lab.state}/baton.db`);
    const tables = ["principals", "events", "bindings", "records"].map((table) =>
      db.prepare(`SELECT * FROM ${table}`).all().map((row) => ({ ...row }))
    );
    db.close();
    return tables;
  };
  const killed = [
    Deno.execPath(),
    "run",
    "-A",
    "--no-config",
    `--preload=${lab.write("kill.js", KILLER)}`,
    `${PROJECT}/cmd/hcom.ts`,
    "list",
  ];
  for (let step = 0;; step++) {
    lab.remove(lab.state);
    const db = new DatabaseSync(lab.write(`${lab.state}/baton.db`, ""));
    db.exec(fixture("state/1.sql"));
    db.close();
    const before = rows();
    const { signal } = await lab.run(killed, { env: { STEP: String(step) } });
    assert.equal((await agent(lab, "luna")).status, "inactive");
    assert.partialDeepStrictEqual(rows(), before);
    if (!signal) return assert(step > 10);
  }
});
