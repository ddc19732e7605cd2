import assert from "node:assert/strict";
import { withFaults } from "../lab/faults.ts";
import { labTest } from "../lab/lab.ts";
import { eventually } from "../lab/wait.ts";
import { agent, events, fakeClaude, running, seeded, sql, starts, up } from "./agents.ts";

const times = (length: number, make) => Array.from({ length }, (_, at) => make(at));

labTest("20 resumes of one name start exactly one agent", async (lab) => {
  fakeClaude(lab);
  await up(lab, "luna", ["claude", "--as", "luna"]);
  await lab.ok(["hcom", "stop", "luna"]);
  const refusals = [];
  times(
    20,
    () => lab.spawn(["hcom", "resume", "luna"]).done.then(({ stderr }) => refusals.push(stderr)),
  );
  await eventually("19 refusals", () => refusals.length === 19);
  await running(lab, "luna");
  assert(refusals.every((text) => text.includes("[name-in-use]")), refusals.join(""));
  assert.equal(starts(lab).length, 2);
});

labTest("20 first runs on an empty folder all succeed", async (lab) => {
  const results = await Promise.all(
    times(20, (at) => lab.ok(["hcom", "start", "--as", `n${at}`, "--json"])),
  );
  assert.equal(new Set(results.map(({ json }) => json.principal)).size, 20);
});

labTest(
  "a resume that races stop and reclaim never attaches a stale principal, in 200 seeded rounds",
  async (lab) => {
    fakeClaude(lab);
    const { session_id } = await up(lab, "luna", ["claude", "--as", "luna"]);
    await lab.ok(["hcom", "stop", "luna"]);
    lab.program(
      "claude",
      `echo "luna $HCOM_PRINCIPAL_ID $HCOM_PROCESS_ID" >>"$LAB_ROOT/starts"; exec sleep 0.02`,
    );
    const random = seeded(7);
    // The delay is the race itself: it moves each command against the others.
    const racer = (command: string) =>
      lab.run(["sh", "-c", `sleep 0.${String(random(120)).padStart(3, "0")}; ${command}; :`], {
        env: { CLAUDE_CODE_SESSION_ID: session_id },
      });
    for (let round = 0; round < 200; round++) {
      const results = await Promise.all(
        ["hcom resume luna", "hcom stop luna", "hcom start --as luna"].map(racer),
      );
      for (const { stderr } of results) {
        assert.match(
          stderr,
          /^$|\[(name-in-use|session-in-use|lifecycle-changed)\]\n(Next: hcom .*\n)?$/,
        );
      }
    }
    let current;
    const started = (await lab.ok(["hcom", "events", "--last", "9999"])).events.filter(({ data }) =>
      data.action === "started"
    );
    for (const { principal, data } of started) {
      if (data.origin === "resumed") assert.equal(principal, current);
      else current = principal;
    }
    for (const { principal, process_id } of starts(lab)) {
      assert.equal(started.find(({ data }) => data.process_id === process_id).principal, principal);
    }
    const count = (origin) => started.filter(({ data }) => data.origin === origin).length;
    assert(
      count("resumed") > 10 && count("joined") > 10,
      `${count("resumed")} resumes, ${count("joined")} reclaims`,
    );
  },
);

labTest(
  "SIGKILL at each step of a launch or resume leaves state that the next command handles",
  async (lab) => {
    const arm = withFaults(lab);
    fakeClaude(lab);
    let reached = 0;
    for (const command of [["resume", "luna"], ["claude", "--as", "luna"]]) {
      for (const [step, mode] of times(4, (at) => [[at + 1, "before"], [at + 1, "after"]]).flat()) {
        const known = await up(lab, "luna", ["claude", "--as", "luna"]);
        await lab.ok(["hcom", "stop", "luna"]);
        await known.hcom.done;
        const before = starts(lab).length;
        const disarm = arm(`hcom.ts ${command[0]}`, step, mode);
        await lab.spawn(["hcom", ...command]).child.status;
        reached += Number(disarm());
        const spawned = step === 4 || (step === 3 && mode === "after");
        if (spawned) {
          await eventually(
            () =>
              `the orphan of ${command} ${mode} ${step}: ${
                JSON.stringify([
                  lab.processes(),
                  sql(lab, "SELECT * FROM instances"),
                  starts(lab).length - before,
                ])
              }`,
            () => lab.processes().some(({ command }) => command === "sleep 600"),
          );
          assert.match((await lab.run(["hcom", "resume", "luna"])).stderr, /name-in-use/);
          await lab.ok(["hcom", "stop", "luna"]);
        }
        assert.equal(starts(lab).length, before + Number(spawned));
        await lab.noProcessLeft();
        // A new lifecycle that may have started stays, with no session; one proved not to have is undone.
        if (
          command[0] === "claude" && !spawned && (step === 3 || (step === 2 && mode === "after"))
        ) {
          assert.match((await lab.run(["hcom", "resume", "luna"])).stderr, /not-resumable/);
          continue;
        }
        assert.equal(
          (await up(lab, "luna", ["resume", "luna"])).principal,
          spawned ? starts(lab)[before].principal : known.principal,
        );
        await lab.ok(["hcom", "stop", "luna"]);
      }
    }
    assert.equal(reached, 16);
  },
);

labTest("random command sequences agree with a small reference model", async (lab) => {
  fakeClaude(lab);
  const random = seeded(11);
  const model = new Map();
  const seen = new Set();
  const holder = (session) =>
    [...model.values()].some((one) => one.live && one.session === session);
  for (let step = 0; step < 120; step++) {
    const [name, other] = times(2, () => ["ana", "bo", "cy"][random(3)]);
    const [own, source] = [model.get(name), model.get(other)];
    const [args, allowed, expected] = [
      [["claude", "--as", name], !own?.live, {}],
      [["resume", name], own && !own.live && !holder(own.session), own],
      [["resume", name], own && !own.live && !holder(own.session), own],
      [
        ["resume", source?.session ?? "nobody", "--as", name],
        source && !own?.live && !holder(source.session),
        { session: source?.session },
      ],
      [["fork", other, "--as", name], source && name !== other && !own?.live, {}],
      [["stop", name]],
      [["stop", name]],
      [["crash"]],
    ][random(8)];
    if (args[0] === "stop" || args[0] === "crash") {
      if (args[0] === "stop") assert.equal((await lab.run(["hcom", ...args])).code, own ? 0 : 1);
      else if (own?.live) own.pids.forEach((pid) => Deno.kill(pid, "SIGKILL"));
      if (own) own.live = false;
      await own?.done;
    } else if (allowed) {
      const { principal, session_id: session, pid, hcom } = await up(lab, name, args);
      assert(
        expected.principal ? principal === expected.principal : !seen.has(principal),
        `step ${step}`,
      );
      assert(expected.session ? session === expected.session : !seen.has(session), `step ${step}`);
      model.set(name, {
        principal,
        session,
        live: true,
        pids: [hcom.child.pid, pid],
        done: hcom.done,
      });
      seen.add(principal).add(session);
    } else assert.notEqual((await lab.run(["hcom", ...args])).code, 0, `step ${step}`);
    const live = [...model].filter(([, one]) => one.live).map((
      [name, { principal }],
    ) => [name, principal]).sort();
    assert.deepEqual(
      (await lab.ok(["hcom", "list", "--json"])).json.map((
        { name, principal },
      ) => [name, principal]),
      live,
    );
  }
});

labTest(
  "50 agents are launched, stopped and resumed at once, and none is lost or left",
  async (lab) => {
    fakeClaude(lab);
    const all = async () =>
      (await lab.ok(["hcom", "list", "--json"])).json.filter(({ status, session_id }) =>
        status === "active" && session_id
      );
    const fifty = () =>
      eventually("50 agents", async () => (await all()).length === 50 && all(), 120_000);
    const identity = (agents) =>
      agents.map(({ name, principal, session_id }) => [name, principal, session_id]);
    const launchers = times(50, () => lab.spawn(["hcom", "claude"]));
    const first = await fifty();
    await Promise.all(first.map(({ name }) => lab.ok(["hcom", "stop", name])));
    launchers.push(...first.map(({ name }) => lab.spawn(["hcom", "resume", name])));
    assert.deepEqual(identity(await fifty()), identity(first));
    await lab.ok(["hcom", "stop", "all"]);
    assert.deepEqual(
      (await Promise.all(launchers.map(({ done }) => done))).filter(({ stderr }) => stderr),
      [],
    );
    await lab.noProcessLeft();
    assert.deepEqual([
      sql(lab, "SELECT * FROM instances"),
      (await agent(lab, first[0].name)).status,
      (await events(lab)).filter(({ type }) => type !== "activity").length,
    ], [[], "inactive", 250]);
  },
);
