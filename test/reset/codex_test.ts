import assert from "node:assert/strict";
import { connect, discover } from "../../lib/harness/codex/socket.ts";
import { agent } from "../hcom/agents.ts";
import { withFaults } from "../lab/faults.ts";
import { configureCodex } from "../lab/homes.ts";
import { INSTALL, type Lab, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { probePane } from "../lab/probe.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { followInstructions, Foreman, foremanTest, OPENING } from "./foreman.ts";

const OBJECTIVE = "Ship the parser";
/** In every automatic turn's prompt. */
const AUTOMATIC = 'source="goal"';

async function daemon(lab: Lab) {
  // Its pane variables belong to whoever started it, and so to no foreman.
  const server = lab.spawn(["codex", "app-server", "--listen", "unix://"], {
    env: { TMUX_PANE: "%99" },
  });
  await eventually(
    "the daemon",
    async () => (await lab.run(["codex", "app-server", "daemon", "version"])).code === 0,
  );
  return server;
}

/** The test's own connection to the server behind a pane, and that pane's bound thread. */
async function observer(foreman: Foreman) {
  const { lab } = foreman;
  const { pid } = lab.processes().findLast(({ command }) =>
    /vendor\S*codex (?!app-server)/.test(command)
  );
  const client = await connect(await discover(pid, lab, Deno.uid()));
  return {
    thread: async () => (await foreman.run("show")).binding.session,
    goal: async (threadId) => (await client.call("thread/goal/get", { threadId })).goal,
    set: (threadId, goal) =>
      client.call("thread/goal/set", { threadId, objective: OBJECTIVE, ...goal }),
    clear: (threadId) => client.call("thread/goal/clear", { threadId }),
    turns: async (threadId) =>
      (await client.call("thread/turns/list", { threadId, sortDirection: "desc" })).data,
  };
}

const verified = (foreman: Foreman, stow: string) =>
  eventually(
    async () => `${JSON.stringify(await foreman.status(stow))}${await foreman.pane.screen()}`,
    async () => {
      const status = await foreman.status(stow);
      return status.host_goal?.phase === "verified" && status.status !== "delivering" && status;
    },
  );

/** Each automatic turn spends one request, schedules the next reset if there is one, and hangs. */
function automaticTurns(lab: Lab, stows: string[]) {
  const scripts = new Map();
  lab.model.when(
    AUTOMATIC,
    ({ thread }) =>
      scripts.getOrInsertComputed(thread, () => [{
        shell: stows.length > 0 ? `foreman reset --explicit-reset --stow ${stows.shift()}` : "true",
      }, HANG]),
  );
}

for (const [terminal, tokenBudget] of [["tmux", 5000], ["tmux", null], ["herdr", 5000]]) {
  foremanTest(
    `an active goal with budget ${tokenBudget} moves twice, with one executor and no new budget`,
    "codex",
    { terminal, prepare: daemon, attached: tokenBudget === null },
    async (foreman, lab) => {
      const codex = await observer(foreman);
      followInstructions(lab, 4);
      const stows = [await foreman.stow(), await foreman.stow()];
      automaticTurns(lab, [...stows]);
      await codex.set(await codex.thread(), { tokenBudget });
      const receipts = [];
      for (const stow of stows) {
        const { status, host_goal: receipt, accepted_session } = await verified(foreman, stow);
        const [last] = await codex.turns(receipt.source_thread);
        assert.deepEqual([status, last.id, last.status, receipt.target_thread], [
          "delivered",
          receipt.retiring_turn,
          "interrupted",
          accepted_session,
        ]);
        assert.equal(await codex.goal(receipt.source_thread), null);
        assert.equal(receipt.remaining_budget, tokenBudget && tokenBudget - receipt.carried_tokens);
        const [continuation, ...more] = foreman.continuations(stow);
        assert.deepEqual([
          more,
          lab.model.requests.all.filter(({ thread, at }) =>
            thread === receipt.source_thread && at > continuation.at
          ),
        ], [[], []]);
        assert.doesNotMatch(continuation.body, /task-\d+-go/);
        receipts.push(receipt);
      }
      assert(
        receipts[0].carried_tokens >= 70 && receipts[1].carried_tokens > receipts[0].carried_tokens,
      );
      const thread = await codex.thread();
      const { objective, status, tokenBudget: budget } = await codex.goal(thread);
      assert.deepEqual([thread, objective, status, budget], [
        receipts[1].target_thread,
        OBJECTIVE,
        "active",
        receipts[1].remaining_budget,
      ]);
      await lab.model.requests.find((request) =>
        request.thread === thread && request.prompt.includes(AUTOMATIC)
      );
      if (foreman.herdr) assert.equal(foreman.herdr.hint, thread);
    },
  );
}

foremanTest("a manual turn ends by itself, and the goal is retired after it", "codex", {
  prepare: daemon,
}, async (foreman, lab) => {
  const codex = await observer(foreman);
  followInstructions(lab, 3);
  automaticTurns(lab, []);
  const [source, stow] = [await codex.thread(), await foreman.stow()];
  const [gate, end] = [Promise.withResolvers(), Promise.withResolvers()];
  const prompt = lab.model.prompt(
    { shell: `foreman reset --explicit-reset`, after: gate.promise },
    { after: end.promise },
  );
  await foreman.pane.submit(prompt);
  await lab.model.request(prompt);
  const [manual] = await codex.turns(source);
  await codex.set(source, { tokenBudget: 5000 }).then(gate.resolve);
  await eventually(
    "the wait",
    async () => (await foreman.status(stow)).host_goal?.phase === "quiescing",
  ).then(end.resolve);
  const { host_goal } = await verified(foreman, stow);
  assert.equal((await codex.turns(source)).find(({ id }) => id === manual.id).status, "completed");
  assert.equal(
    (await codex.goal(host_goal.target_thread)).tokenBudget,
    5000 - host_goal.carried_tokens,
  );
});

foremanTest("no goal, a paused goal and a spent budget each start nothing", "codex", {
  prepare: daemon,
}, async (foreman, lab) => {
  const codex = await observer(foreman);
  followInstructions(lab, 3);
  const reset = async () => {
    const stow = await foreman.stow();
    await foreman.pane.submit(lab.model.prompt({ shell: "foreman reset --explicit-reset" }));
    const { host_goal } = await verified(foreman, stow);
    await foreman.pane.shows("carrying on");
    assert.equal(await codex.goal(host_goal.source_thread), null);
    return { ...host_goal, goal: await codex.goal(host_goal.target_thread) };
  };
  assert.equal((await reset()).goal, null);
  await codex.set(await codex.thread(), { status: "paused", tokenBudget: 50 });
  for (const _ of [1, 2]) {
    const { goal } = await reset();
    assert.deepEqual([goal.objective, goal.status, goal.tokenBudget], [OBJECTIVE, "paused", 50]);
  }
  assert.deepEqual(lab.model.turns(AUTOMATIC), []);
  const thread = await codex.thread();
  await codex.set(thread, { status: "active" });
  await eventually(
    "the budget to be spent",
    async () =>
      (await codex.goal(thread)).status === "budgetLimited" &&
      (await codex.turns(thread))[0].status === "completed",
  );
  const spent = await reset();
  assert.deepEqual([spent.goal, spent.remaining_budget, spent.objective], [null, 0, OBJECTIVE]);
  assert(lab.model.turns(AUTOMATIC).every((request) => request.thread === thread));
});

for (
  const [journaled, command, step] of [[false, "foreman.ts deliver", 8], [
    true,
    "reset-hook.ts --adapter",
    2,
  ]]
) {
  const prepare = async (lab) => [withFaults(lab), await daemon(lab)];
  foremanTest(
    `nothing is activated without admission, and guarded recovery works ${
      journaled ? "with" : "without"
    } a journaled target`,
    "codex",
    { prepare },
    async (foreman, lab, [arm]) => {
      const codex = await observer(foreman);
      followInstructions(lab, 3);
      const [source, stow] = [await codex.thread(), await foreman.stow()];
      automaticTurns(lab, [stow]);
      const disarm = arm(command, step, "after");
      await codex.set(source, { tokenBudget: 5000 });
      if (journaled) {
        await foreman.pane.shows("verifier_unavailable");
        Deno.kill((await foreman.status(stow)).process.pid, "SIGKILL");
      }
      await eventually("the reset", async () => (await foreman.status(stow)).status);
      const { route, resume_prompt: prompt, host_goal } = await foreman.settled(stow);
      assert.deepEqual([disarm(), route, host_goal.target_thread !== null], [
        true,
        journaled ? "paste" : "clear_then_paste",
        journaled,
      ]);
      assert.equal(
        (await foreman.run("reset-reconcile", "--stow", stow, "--outcome", "delivered")).error,
        "reconcile_refused",
      );
      assert.equal((await foreman.reset()).error, "reset_unsettled");
      if (journaled) {
        const payload = {
          prompt,
          session_id: host_goal.target_thread,
          permission_mode: "bypassPermissions",
        };
        assert.equal(
          await foreman.hook({ ...payload, permission_mode: "default" }),
          "incoming_native_permission_mode_unverified",
        );
        assert.equal(
          await foreman.hook({ ...payload, session_id: crypto.randomUUID() }),
          "host_goal_target_changed",
        );
        assert.equal(await foreman.hook({ ...payload, cwd: lab.home }), "host_goal_target_changed");
        assert.equal(await codex.goal(host_goal.target_thread), null);
      }
      await eventually(
        "the turn's end",
        async () => (await codex.turns(await codex.thread()))[0].status === "completed",
      );
      if (!journaled) {
        await foreman.pane.submit("/clear");
        await eventually(
          "the clear",
          async () => !(await foreman.pane.screen()).includes("finished"),
        );
      }
      assert.deepEqual([await codex.goal(source), foreman.continuations(stow)], [null, []]);
      await foreman.pane.submit(prompt);
      const done = await verified(foreman, stow);
      await eventually(
        "the reconciliation",
        async () => (await foreman.status(stow)).status === "reconciled",
      );
      assert.deepEqual([
        (await codex.goal(done.accepted_session)).tokenBudget,
        foreman.continuations(stow).length,
      ], [5000 - done.host_goal.carried_tokens, 1]);
    },
  );
}

foremanTest("a session report that Herdr silently ignores blocks the continuation", "codex", {
  terminal: "herdr",
  prepare: daemon,
}, async (foreman) => {
  Object.assign(foreman.herdr, {
    hint: (await foreman.run("show")).binding.session,
    ignoresReports: true,
  });
  const { stow } = await foreman.reset();
  await foreman.pane.shows("native_hint_unacknowledged");
  assert.deepEqual([(await foreman.status(stow)).accepted_session, foreman.continuations(stow)], [
    null,
    [],
  ]);
  assert.equal(
    foreman.herdr.requests.findLast(({ method }) => method === "pane.report_agent_session").params
      .session_start_source,
    "clear",
  );
});

const REFUSALS = {
  "a restricted sandbox": [
    ["codex", "-a", "never", "-s", "workspace-write"],
    "permissions_restricted",
  ],
  "an interactive policy": [
    ["codex", "-a", "on-request", "-s", "danger-full-access"],
    "permissions_restricted",
  ],
  "a thread outside the daemon": [["codex", "--yolo", "--no-daemon"], "permissions_restricted"],
};

for (const [name, [command, reason]] of Object.entries(REFUSALS)) {
  foremanTest(`${name} refuses before any keystroke`, "codex", {
    command,
    bind: false,
    prepare: daemon,
  }, async (foreman, lab) => {
    // The commands come from outside, as a sandbox would keep them from the state.
    await foreman.tool("true");
    const env = { CODEX_THREAD_ID: lab.model.turns()[0].thread };
    await lab.ok(["foreman", "bind", "--pane", foreman.id], { env });
    const stow = await foreman.stow();
    assert.equal(
      JSON.parse((await lab.run(["foreman", "reset", "--explicit-reset"], { env })).stderr).error,
      reason,
    );
    assert.equal((await foreman.status(stow)).error, "unknown_record");
    await foreman.pane.shows("finished");
  });
}

foremanTest("no server, or an untrusted hook, refuses and starts no daemon", "codex", {
  command: ["codex", "--yolo", "--no-daemon"],
}, async (foreman, lab) => {
  assert.equal((await foreman.reset()).error, "daemon_unavailable");
  await lab.noProcessLeft(/app-server/);
  await daemon(lab);
  const second = await Foreman.start(lab, "codex", { hooks: false });
  configureCodex(lab);
  assert.equal((await second.reset()).error, "hook_not_installed");
});

foremanTest("of two panes on one daemon, resetting one leaves the other alone", "codex", {
  prepare: daemon,
}, async (foreman, lab) => {
  const other = await Foreman.start(lab, "codex");
  assert.match(await other.tool("foreman bind 2>&1"), /pane_required/);
  const codex = await observer(other);
  const [{ binding }, thread] = [await other.run("show"), await codex.thread()];
  const { goal } = await codex.set(thread, { status: "paused" });
  await other.stow();
  followInstructions(lab, 3);
  await verified(foreman, (await foreman.reset()).stow);
  assert.deepEqual([await codex.goal(thread), (await other.run("show")).binding], [goal, binding]);
  assert.doesNotMatch(await other.pane.screen(), new RegExp(OPENING));
  await other.tool("true");
  assert.equal(lab.model.turns().at(-1).thread, thread);
});

foremanTest("an hcom agent resets on its private server and keeps its principal", "codex", {
  command: ["hcom", "codex", "--as", "boss", "--yolo"],
  bothTerminals: true,
  bind: false,
  prepare: (lab) => void (lab.env.BATON_HOME = `${lab.root}/it's #1 $x é%20 ${"long".repeat(20)}`),
}, async (foreman, lab) => {
  assert.match(await foreman.tool("cd / && foreman bind"), /"generation":1/);
  const [before, codex] = [await agent(lab, "boss"), await observer(foreman)];
  await codex.set(before.session_id, { status: "paused", tokenBudget: 900 });
  followInstructions(lab, 4);
  const { accepted_session } = await verified(foreman, (await foreman.reset()).stow);
  await foreman.pane.shows("carrying on");
  const { principal, session_id } = await agent(lab, "boss");
  assert.deepEqual([principal, session_id, (await codex.goal(session_id)).tokenBudget], [
    before.principal,
    accepted_session,
    900,
  ]);

  await codex.clear(session_id);

  await lab.ok(["hcom", "stop", "boss"]);
  await foreman.pane.exitCode();
  await foreman.pane.start("hcom", "resume", "boss");
  await foreman.pane.shows(/carrying on[^]*for shortcuts/);
  await foreman.delivered((await foreman.reset()).stow);
  const probed = await probePane(foreman.pane);
  assert.deepEqual(probed.writes, ["app", "added", "extra", "outside"]);
});

tmuxTest("Codex loads the plugin's quoted command, and blocks with it", async (lab) => {
  configureCodex(lab, { "features.plugins": true });
  await lab.ok(["codex", "plugin", "marketplace", "add", `${INSTALL}/lib/baton/cmd/plugin`]);
  await lab.ok(["codex", "plugin", "add", "baton@baton"]);
  assert.match(
    (await lab.ok(["foreman", "hooks", "status", "codex"])).json.problem,
    /does not trust/,
  );
  const pane = await lab.pane();
  await pane.start("codex", "--dangerously-bypass-hook-trust");
  await pane.shows(READY.codex);
  await pane.submit("Please go on\nHerdr reset input receipt: {}");
  await pane.shows("invalid_reset_receipt");
  assert.deepEqual(lab.model.requests.all, []);
});

foremanTest(
  "a goal that is edited while the reset waits is left alone, with the context intact",
  "codex",
  { prepare: daemon },
  async (foreman, lab) => {
    const codex = await observer(foreman);
    automaticTurns(lab, []);
    const [source, stow] = [await codex.thread(), await foreman.stow()];
    const [gate, end] = [Promise.withResolvers(), Promise.withResolvers()];
    const prompt = lab.model.prompt({
      shell: "foreman reset --explicit-reset",
      after: gate.promise,
    }, { after: end.promise });
    await foreman.pane.submit(prompt);
    await lab.model.request(prompt);
    await codex.set(source, { tokenBudget: 5000 }).then(gate.resolve);
    await eventually(
      "the wait",
      async () => (await foreman.status(stow)).host_goal?.phase === "quiescing",
    );
    await codex.set(source, { tokenBudget: 9000 }).then(end.resolve);
    const { error, route } = await foreman.settled(stow);
    assert.deepEqual([error, route, (await codex.goal(source)).tokenBudget], [
      "source_goal_changed",
      "reset_again",
      9000,
    ]);
  },
);
