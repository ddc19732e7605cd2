import assert from "node:assert/strict";
import { lookUpPrincipal } from "../../mod.ts";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { eventually } from "../lab/wait.ts";
import { agent, events, fakeClaude, running, sql, starts, up } from "./agents.ts";

async function stopped(lab: Lab, args: string[] = []) {
  fakeClaude(lab);
  const luna = await up(lab, "luna", ["claude", "--as", "luna", ...args]);
  await lab.ok(["hcom", "stop", "luna"]);
  return luna;
}

labTest(
  "a tracked resume gives the process, the row and the binding the recorded principal",
  async (lab) => {
    const { principal, session_id } = await stopped(lab, [
      "--tag",
      "api",
      "--append-system-prompt",
      "terse",
      "--model",
      "old",
      "the first prompt",
    ]);
    const again = await up(lab, "luna", ["r", "API-Luna"], { cwd: "/" });
    assert.deepEqual(
      [starts(lab)[1].principal, again.principal, again.session_id, again.directory],
      [principal, principal, session_id, lab.cwd],
    );
    assert.deepEqual(sql(lab, "SELECT principal, id FROM instances, principals"), [{
      principal,
      id: principal,
    }]);
    assert.match(
      starts(lab)[1].args,
      /^--append-system-prompt terse --resume=\S+ --model=m --permission-mode=default( --plugin-dir=\S+)+( --allowedTools=\S+)?$/,
    );
    assert.equal(
      again.hcom.stdout,
      `api-luna: principal ${principal}, session ${session_id}, model m, permissions default\n`,
    );
    assert(!lab.read(`${lab.state}/baton.db`).includes("the first prompt"));
    assert.deepEqual([(await lab.ok(["hcom", "list", "--json"])).json[0].name, again.name], [
      "api-luna",
      "luna",
    ]);
    assert.deepEqual(
      [lab.state, `${lab.state}/baton.db`].map((path) => Deno.statSync(path).mode & 0o777),
      [0o700, 0o600],
    );
  },
);

labTest("repeated resumes keep the principal and mint a process id each time", async (lab) => {
  const { principal } = await stopped(lab);
  for (let round = 0; round < 3; round++) {
    const { process_id } = await up(lab, "luna", ["resume", "luna"]);
    assert.equal(process_id, starts(lab).at(-1).process_id);
    await lab.ok(["hcom", "kill", "all"]);
  }
  const distinct = (key) => new Set(starts(lab).map((start) => start[key])).size;
  assert.deepEqual([distinct("principal"), distinct("process_id")], [1, 4]);
  const life = (await events(lab, "--principal", principal)).filter(({ type }) => type === "life")
    .map(({ data }) => data.origin ?? data.reason);
  assert.deepEqual(life, [
    "launched",
    "stopped",
    "resumed",
    "stopped",
    "resumed",
    "stopped",
    "resumed",
    "stopped",
  ]);
});

labTest(
  "adoption gets a fresh principal, says which name would keep the old one, and is the one writer",
  async (lab) => {
    const luna = await stopped(lab);
    const adopter = await up(lab, "nova", ["resume", luna.session_id, "--as", "nova"]);
    assert.notEqual(adopter.principal, luna.principal);
    assert.equal(adopter.session_id, luna.session_id);
    assert.match(adopter.hcom.stderr, /`hcom resume luna` would keep/);
    for (const target of ["luna", luna.session_id]) {
      assert.match(
        (await lab.run(["hcom", "resume", target])).stderr,
        /nova has session .* \[session-in-use\]/,
      );
    }
    assert.match((await lab.run(["hcom", "resume", "nova"])).stderr, /\[name-in-use\]/);
    assert.equal(starts(lab).length, 2);
  },
);

labTest("a fork gets a fresh principal and leaves the source's mapping unchanged", async (lab) => {
  fakeClaude(lab);
  await up(lab, "luna", ["claude", "--as", "luna"]);
  const luna = await running(lab, "luna", ({ activity }) => activity === "idle");
  const fork = await up(lab, "luna2", ["f", "luna", "--as", "luna2"]);
  assert.notEqual(fork.principal, luna.principal);
  assert.notEqual(fork.session_id, luna.session_id);
  assert.deepEqual(await agent(lab, "luna"), luna);
});

labTest(
  "a reclaim gets a fresh principal, and a later resume keeps that one, never the old",
  async (lab) => {
    const old = await stopped(lab);
    const tool = lab.spawn(["sh", "-c", "hcom start --as luna --json; read _"], {
      env: { CLAUDE_CODE_SESSION_ID: old.session_id },
    });
    const reclaimed = await tool.events.find(Boolean);
    assert.notEqual(reclaimed.principal, old.principal);
    assert.deepEqual(reclaimed, await agent(lab, "luna"));
    assert.match((await lab.run(["hcom", "start", "--as", "luna"])).stderr, /\[name-in-use\]/);
    assert.equal((await lab.ok(["hcom", "stop", "luna"])).stdout, "luna: untracked\n");
    assert.match((await lab.run(["hcom", "resume", "luna"])).stderr, /may still write/);
    await tool.closeStdin().then(() => tool.done);
    assert.equal((await up(lab, "luna", ["resume", "luna"])).principal, reclaimed.principal);
    assert(
      (await events(lab, "--agent", "luna")).every(({ principal }) =>
        principal === reclaimed.principal
      ),
    );
  },
);

const DAMAGE = {
  "principal-missing": "DELETE FROM principals WHERE id = ?",
  "principal-corrupt": "UPDATE principals SET id = 'garbage' WHERE id = ?",
  "principal-disagrees": "UPDATE principals SET name = 'nova' WHERE id = ?",
  "principal-tied":
    "UPDATE principals SET createdAt = (SELECT min(createdAt) FROM principals) WHERE id = ?",
};

for (const [reason, damage] of Object.entries(DAMAGE)) {
  labTest(
    `a damaged mapping fails as ${reason}, and only --fresh-principal goes on`,
    async (lab) => {
      const [older, current] = [await stopped(lab), await stopped(lab)];
      sql(lab, damage, current.principal);
      const { code, stderr } = await lab.run(["hcom", "resume", "luna"]);
      assert.deepEqual([code, starts(lab).length], [1, 2]);
      assert.match(
        stderr,
        new RegExp(reason === "principal-corrupt" ? "principal-(corrupt|missing)" : reason),
      );
      const fresh = await up(lab, "luna", ["resume", "luna", "--fresh-principal"]);
      assert(![older.principal, current.principal].includes(fresh.principal));
      assert.equal(fresh.session_id, current.session_id);
      assert.equal((await events(lab, "--agent", "luna"))[0].data.origin, "downgraded");
    },
  );
}

labTest(
  "a live row that disagrees with its binding is unresolved, and is not resumed after a crash",
  async (lab) => {
    const older = await stopped(lab);
    const luna = await up(lab, "luna", ["claude", "--as", "luna"]);
    assert.equal(lookUpPrincipal(luna.principal.toUpperCase(), lab.env).pid, luna.pid);
    const lookUp = async (id) => (await lab.ok(["hcom", "list", "--principal", id, "--json"])).json;
    assert.deepEqual(await lookUp(older.principal), {
      name: "luna",
      principal: older.principal,
      session_id: null,
      status: "unresolved",
      reason: "stopped",
    });
    assert.equal((await lab.run(["hcom", "list", "--principal", older.principal])).code, 1);
    const stray = crypto.randomUUID();
    assert.equal((await lab.run(["hcom", "list", "--principal", stray, "--json"])).code, 1);
    sql(lab, "UPDATE instances SET principal = ?", stray);
    assert.deepEqual([(await lookUp(stray)).reason, (await lookUp(stray)).claiming_instances], [
      "missing_binding",
      ["luna"],
    ]);
    sql(lab, "UPDATE instances SET principal = ?", older.principal);
    for (const pid of [luna.hcom.child.pid, luna.pid]) Deno.kill(pid, "SIGKILL");
    assert.match((await lab.run(["hcom", "resume", "luna"])).stderr, /principal-disagrees/);
  },
);

labTest(
  "a reused pid is neither alive nor signalled, and after a reboot a resume just works",
  async (lab) => {
    fakeClaude(lab);
    const luna = await up(lab, "luna", ["claude", "--as", "luna"]);
    for (const pid of [luna.hcom.child.pid, luna.pid]) Deno.kill(pid, "SIGKILL");
    const bystander = lab.spawn(["sleep", "601"]);
    const reused = JSON.stringify({
      pid: bystander.child.pid,
      startedAt: `${crypto.randomUUID()}:1`,
    });
    sql(lab, "UPDATE instances SET process = ?, launcher = ?", reused, reused);
    const before = lab.read(`${lab.state}/baton.db`);
    assert.deepEqual((await lab.ok(["hcom", "list", "--json"])).json, []);
    assert.match((await lab.ok(["hcom", "list", "--stopped"])).stdout, /luna +claude +lost /);
    assert.equal(lab.read(`${lab.state}/baton.db`), before);
    await lab.ok(["hcom", "stop", "luna"]);
    assert.equal((await up(lab, "luna", ["resume", "luna"])).principal, luna.principal);
    assert(lab.processes().some(({ pid }) => pid === bystander.child.pid));
  },
);

labTest(
  "a launch that cannot start leaves no principal, and a session with no file is not resumable",
  async (lab) => {
    const luna = await stopped(lab);
    lab.remove(`${lab.root}/bin/claude`);
    for (const args of [["claude", "--as", "luna"], ["resume", "luna"]]) {
      assert.match((await lab.run(["hcom", ...args])).stderr, /executable-unavailable/);
    }
    assert.deepEqual([sql(lab, "SELECT id FROM principals"), sql(lab, "SELECT * FROM instances")], [
      [{ id: luna.principal }],
      [],
    ]);
    fakeClaude(lab);
    await up(lab, "mute", ["claude", "--as", "mute"], { env: { NO_FILE: "1" } });
    await lab.ok(["hcom", "stop", "mute"]);
    assert.equal((await agent(lab, "mute")).resumable, false);
    assert.match(
      (await lab.run(["hcom", "resume", "mute"])).stderr,
      /has no file.*\[not-resumable\]/,
    );
  },
);

labTest("a bare start repeats as a no-op, and inherited variables claim nothing", async (lab) => {
  fakeClaude(lab);
  const luna = await up(lab, "luna", ["claude", "--as", "luna"]);
  const env = {
    HCOM_PRINCIPAL_ID: luna.principal,
    HCOM_PROCESS_ID: luna.process_id,
    CLAUDE_CODE_SESSION_ID: crypto.randomUUID(),
  };
  const nested = (await lab.ok(["hcom", "start", "--json"], { env })).json;
  const history = await events(lab);
  assert.deepEqual([(await lab.ok(["hcom", "start", "--json"], { env })).json, await events(lab)], [
    nested,
    history,
  ]);
  assert.match(nested.name, /^[a-z]{4}$/);
  const child = await up(lab, "child", ["claude", "--as", "child"], { env });
  assert.equal(new Set([luna, nested, child].map(({ principal }) => principal)).size, 3);
  assert.deepEqual([starts(lab)[1].principal, (await agent(lab, "luna")).session_id], [
    child.principal,
    luna.session_id,
  ]);
});

labTest("events --follow prints what happens next, and reading makes no state", async (lab) => {
  await lab.ok(["hcom", "list"]);
  await lab.ok(["hcom", "events"]);
  assert.throws(() => Deno.statSync(lab.state));
  await lab.ok(["hcom", "start", "--as", "luna"]);
  const follower = lab.spawn(["hcom", "events", "--agent", "luna", "--follow"]);
  await follower.events.find(({ data }) => data.action === "started");
  await lab.ok(["hcom", "stop", "luna"]);
  assert.equal(
    (await follower.events.find(({ data }) => data.action === "stopped")).data.reason,
    "untracked",
  );
});

tmuxTest(
  "--terminal tmux returns once the agent runs in a window with this shell's environment",
  async (lab) => {
    fakeClaude(lab);
    await lab.ok(["hcom", "claude", "--as", "luna", "--terminal", "tmux", "--dir", "../outside/"]);
    const luna = await running(lab, "luna");
    assert.equal(luna.directory, `${lab.root}/outside`);
    const pane = await lab.pane();
    await pane.start("env", "NO_FILE=1", "hcom", "fork", "luna", "--as", "nova", "--terminal=tmux");
    assert.deepEqual([await pane.exitCode(), (await running(lab, "nova")).status], [0, "active"]);
    assert.match(await lab.tmux("list-windows", "-a", "-F", "#W"), /luna\n[^]*nova\n/);
    await lab.ok(["hcom", "stop", "all"]);
    await lab.noProcessLeft(/sleep|hcom\.ts/, 10_000);
    await eventually(
      "the run folders to go",
      () => [...Deno.readDirSync(`${lab.state}/run`)].length === 0,
    );
  },
);

labTest("--fresh-principal keeps the mark of --reset-at", async (lab) => {
  fakeClaude(lab);
  await up(lab, "luna", ["claude", "--as", "luna", "--reset-at", "70%"]);
  await lab.ok(["hcom", "stop", "luna"]);
  const fresh = await up(lab, "luna", ["resume", "luna", "--fresh-principal"]);
  assert.equal(fresh.reset_at, "70%");
});
