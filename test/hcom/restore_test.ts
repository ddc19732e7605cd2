/** `hcom restore`, after each way in which a machine loses its agents. */
import assert from "node:assert/strict";
import { INSTALL, tmuxTest } from "../lab/lab.ts";
import { Pane } from "../lab/pane.ts";
import { probePane } from "../lab/probe.ts";
import { eventually } from "../lab/wait.ts";
import { arrivesOnce, copies, launch, send, settled } from "../mail/team.ts";
import { agent, events, fakeClaude, running, sql, starts } from "./agents.ts";
import { names, paneOf, restore, results, signalAll } from "./losses.ts";

const DISASTERS = {
  "the death of tmux": (lab) => lab.tmux("kill-server"),
  "SIGKILL of every process": (lab) => signalAll(lab, "SIGKILL"),
  "an orderly shutdown": (lab) => ["SIGTERM", "SIGHUP"].forEach((signal) => signalAll(lab, signal)),
  async "a reboot"(lab) {
    signalAll(lab, "SIGKILL");
    await lab.noProcessLeft(/./, 20_000);
    // Another boot has other processes under the old pids, and an empty folder for tmux's socket.
    const earlier = JSON.stringify({ pid: Deno.pid, startedAt: `${crypto.randomUUID()}:1` });
    sql(lab, "UPDATE instances SET process = ?1, launcher = ?1", earlier);
    lab.remove(`${lab.root}/tmp/tmux-${Deno.uid()}`);
  },
};

tmuxTest("restore brings back four of six real agents, each as it was", async (lab, t) => {
  lab.env.LAB_SECRET = "kept";
  const LAUNCHES = {
    luna: [
      "claude",
      "--permission-mode",
      "manual",
      "--allowedTools=Bash",
      "--model",
      "sonnet",
      "--effort",
      "low",
    ],
    nova: [
      "codex",
      "-s",
      "workspace-write",
      "-m",
      "other-model",
      "--add-dir",
      lab.root + "/outside",
    ],
    zimu: ["pi", "--model", "second/gamma", "--thinking", "high"],
    kiri: ["codex", "-s", "read-only"],
    stopped: ["claude"],
    quit: ["pi"],
  };
  const kept = ["luna", "nova", "zimu", "kiri"];
  for (const [name, [harness, ...flags]] of Object.entries(LAUNCHES)) {
    await lab.ok(["hcom", harness, "--as", name, "--terminal", "tmux", ...flags]);
    await lab.ok(["hcom", "ask", name, "hello"]);
  }
  const { pane } = await agent(lab, "luna");
  await lab.tmux(
    "rename-session",
    "-t",
    pane,
    "work ##1",
    ";",
    "rename-window",
    "-t",
    pane,
    "the api",
  );
  await lab.tmux("join-pane", "-d", "-h", "-s", (await agent(lab, "zimu")).pane, "-t", pane);
  await lab.tmux("resize-window", "-t", pane, "-x", "200");
  await lab.ok(["hcom", "stop", "stopped"]);
  await (await paneOf(lab, "quit")).submit("/quit");
  await eventually("the quit", async () => !(await names(lab)).includes("quit"));

  const observe = async () => {
    const seen = {};
    for (const name of kept) {
      const { principal, session_id, directory, pane } = await agent(lab, name);
      const seat = await lab.tmux("display", "-p", "-t", pane, "#S/#W/#{window_panes}");
      await lab.tmux("resize-window", "-t", pane, "-x", "200", "-y", "50");
      seen[name] = {
        principal,
        session_id,
        directory,
        seat,
        ...await probePane(new Pane(lab, pane)),
      };
      await settled(lab, name);
    }
    return seen;
  };
  const before = await observe();
  assert.deepEqual([before.zimu.seat, before.kiri.writes, before.nova.writes], [
    "work #1/the api/2\n",
    [],
    ["app", "outside"],
  ]);
  for (const [disaster, strike] of Object.entries(DISASTERS)) {
    await t.step(`after ${disaster}`, async () => {
      await strike(lab);
      await lab.noProcessLeft(/./, 20_000);
      await send(lab, "nova", `a letter from ${disaster}`);
      const asked = lab.model.requests.all.length;
      assert.match((await lab.ok(["hcom"])).stdout, /luna +claude +lost [^]*hcom restore/);
      assert.deepEqual(
        results(await restore(lab)),
        Object.fromEntries(kept.map((name) => [name, "restored"])),
      );
      await arrivesOnce(lab, "nova", `a letter from ${disaster}`);
      assert.equal(lab.model.requests.all.length, asked + 1);
      assert.deepEqual([await names(lab), await observe()], [kept.toSorted(), before]);
    });
  }
});

tmuxTest(
  "an agent with no turn comes back new, and one that cannot holds up nobody",
  async (lab) => {
    const pane = await launch(
      lab,
      "claude",
      "luna",
      "--permission-mode",
      "acceptEdits",
      "--model",
      "sonnet",
    );
    await pane.keys("BTab");
    const { principal } = await running(lab, "luna", ({ permissions }) => permissions === "plan");
    await launch(lab, "codex", "nova", "-m", "other-model");
    await launch(lab, "pi", "zimu", "--thinking", "high");
    for (const [name, harness] of [["gone", "pi"], ["untrusted", "claude"]]) {
      lab.write(`../${name}/keep`, "");
      const { stderr } = await lab.ok([
        "hcom",
        harness,
        "--as",
        name,
        "--dir",
        `../${name}`,
        "--terminal",
        "tmux",
      ]);
      assert.equal(/waits for you in a dialog/.test(stderr), name === "untrusted");
    }
    await lab.ok(["hcom", "ask", "gone", "hello"]);
    signalAll(lab, "SIGKILL");
    await lab.noProcessLeft(/./, 20_000);
    lab.remove("../gone");
    const elsewhere = { env: { ANTHROPIC_BASE_URL: `${lab.model.url}/other` } };
    assert.match(
      (await lab.run(["hcom", "restore", "luna"], elsewhere)).stdout,
      /^luna: not restored.*hcom resume luna --accept-endpoint/,
    );
    assert.equal(results(await restore(lab, "--dry-run")).nova, "restorable");
    await lab.noProcessLeft();

    const rows = await restore(lab);
    assert.deepEqual(results(rows), {
      luna: "restored",
      nova: "restored",
      zimu: "restored",
      gone: "refused",
      untrusted: "waiting",
    });
    assert.match(
      rows[3].detail + rows[4].detail,
      /hcom resume gone --dir DIR.*A dialog is open.*hcom attach untrusted/,
    );
    for (const name of ["luna", "nova", "zimu"]) {
      await lab.ok([
        "hcom",
        "ask",
        name,
        `hello ${name}`,
      ]);
    }
    const [luna, nova, zimu] = lab.model.turns("hello ");
    assert.deepEqual([luna.model, nova.model, zimu.effort], [
      "claude-sonnet-5-6",
      "other-model",
      "15360 tokens",
    ]);
    const now = await agent(lab, "luna");
    assert.deepEqual([now.principal, now.permissions, copies(lab, "hello luna")], [
      principal,
      "plan",
      1,
    ]);
  },
);

tmuxTest("racing and killed restores start each agent once", async (lab) => {
  fakeClaude(lab);
  await lab.ok(["hcom", "6", "claude", "--tag", "api"]);
  await lab.ok(["hcom", "claude", "--as", "luna", "--terminal", "tmux"]);
  const lose = async () => {
    await lab.tmux("kill-server");
    await lab.noProcessLeft(/./, 20_000);
    lab.remove(`${lab.root}/starts`);
  };
  await lose();
  const rows = (await Promise.all([1, 2, 3].map(() => restore(lab, "--tag", "API")))).flat();
  assert.equal(rows.filter(({ result }) => result === "restored").length, 6);
  assert.deepEqual([rows.filter(({ result }) => result === "running").length, starts(lab).length], [
    12,
    6,
  ]);
  for (const progress of [1, 3, 5]) {
    await lose();
    const killed = lab.spawn(["hcom", "restore"]);
    await eventually(
      "some rows",
      () =>
        sql(lab, "SELECT 1 FROM instances WHERE state = 'reserved'")[0] &&
          starts(lab).length >= progress - 1 || starts(lab).length >= progress,
    );
    killed.child.kill("SIGKILL");
    await killed.done;
    await lab.ok(["hcom", "restore"]);
    assert.deepEqual([starts(lab).length, (await names(lab)).length], [7, 7]);
  }
  await lab.ok(["hcom", "stop", "luna"]);
  assert.deepEqual(results(await restore(lab, "luna")), { luna: "skipped" });
  assert.equal((await events(lab, "--agent", "luna", "--action", "started")).length, 4);
});

tmuxTest(
  "a Codex that a second Ctrl-C ends was quit, and `stop all` keeps a lost agent down",
  async (lab) => {
    const pane = await launch(lab, "codex", "luna");
    await launch(lab, "pi", "nova");
    await pane.keys("C-c");
    await eventually("luna's end", async () => {
      await pane.keys("C-c");
      return (await agent(lab, "luna")).status === "inactive";
    });
    await lab.tmux("kill-server");
    await eventually("its end", async () => (await agent(lab, "nova")).status === "inactive");
    const lost = async () =>
      (await lab.ok(["hcom", "restore", "--dry-run", "--json"])).json.map(({ name }) => name);
    assert.deepEqual(await lost(), ["nova"]);
    const noPi = await lab.run(["hcom", "restore", "--dry-run"], {
      env: { PATH: `${INSTALL}/bin:/usr/bin:/bin` },
    });
    assert.match(noPi.stdout, /^nova: not restored. There is no pi on PATH/);
    await lab.ok(["hcom", "stop", "all"]);
    assert.deepEqual(await lost(), []);
  },
);

tmuxTest(
  "agents that shared a window come back side by side in it, whatever its name",
  async (lab) => {
    const [luna, nova] = [await launch(lab, "pi", "luna"), await launch(lab, "pi", "nova")];
    await lab.tmux(
      "join-pane",
      "-s",
      nova.id,
      "-t",
      luna.id,
      ";",
      "rename-window",
      "-t",
      luna.id,
      "0",
    );
    await eventually(
      "both seats",
      () =>
        sql(lab, "SELECT 1 FROM principals WHERE seat ->> 'isShared' AND seat ->> 'window' = '0'")
          .length === 2,
    );
    const session = (await lab.tmux("display", "-p", "-t", luna.id, "#S")).trim();
    await lab.tmux("kill-server");
    await eventually("their end", async () => (await names(lab)).length === 0);
    await lab.tmux("new-session", "-d", "-s", session, "-n", "other");
    assert.deepEqual(results(await restore(lab)), { luna: "restored", nova: "restored" });
    assert.equal(await lab.tmux("list-windows", "-F", "#W #{window_panes}"), "other 1\n0 2\n");
  },
);

tmuxTest(
  "a restore straight after the death of tmux waits for a harness that ends slowly",
  async (lab) => {
    fakeClaude(lab);
    const script = lab.read(`${lab.root}/bin/claude`);
    lab.program(
      "claude",
      script.replace("exec sleep 600", "trap 'sleep 1; exit 1' HUP; sleep 600 & wait"),
    );
    await lab.ok(["hcom", "claude", "--as", "luna", "--terminal", "tmux"]);
    const { stdout } = await lab.ok(["sh", "-c", "tmux kill-server; hcom restore"]);
    assert.deepEqual([stdout, starts(lab).length], ["luna: restored.\n", 2]);
    await running(lab, "luna");
  },
);

tmuxTest("list points to an agent that waits in a dialog before it has reported", async (lab) => {
  await lab.ok(["hcom", "claude", "--as", "luna", "--terminal", "tmux"], {
    cwd: `${lab.root}/outside`,
  });
  await eventually(
    "the hint",
    async () => /may show a dialog.*hcom attach luna/.test((await lab.ok(["hcom", "list"])).stderr),
  );
});
