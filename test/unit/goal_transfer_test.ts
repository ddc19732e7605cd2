import assert from "node:assert/strict";
import { GoalTransfer, prepare } from "../../lib/harness/codex/goal_transfer.ts";
import { server as codexServers } from "../../lib/harness/codex/server.ts";
import { GoalServer } from "../fakes/goal_server.ts";
import { Home, homeTest } from "./homes.ts";
import { fc, property } from "./property.ts";

const GOAL = { objective: "Ship it", status: "active", tokenBudget: 1000 };

/** One reset's journal. Each attempt is a new connection that knows only what was saved. */
class Journal {
  /** One entry for each coming write: true makes it fail. */
  failures = [];

  constructor(readonly server: GoalServer, public receipt) {}

  static of(server: GoalServer, thread: string, earlier = []) {
    return new Journal(
      server,
      prepare(server.address, thread, structuredClone(server.goals.get(thread)) ?? null, earlier),
    );
  }

  async attempt(step: "retire" | "restore", waitMs = 5000) {
    await using host = await codexServers.connect(this.receipt.server);
    await new GoalTransfer(host, this.receipt, (receipt) => {
      if (this.failures.shift()) throw new Error("the journal got no reply");
      this.receipt = structuredClone(receipt);
    })[step](waitMs);
  }

  /** Retries after losses, as reconciling does. */
  async finish(target: string) {
    for (const step of ["retire", "restore"]) {
      if (step === "restore") this.receipt.target_thread = target;
      while (
        !await this.attempt(step).then(
          () => true,
          (error) => assert.match(error.message, /got no reply/),
        )
      );
    }
    return this.receipt;
  }
}

function serverTest(name: string, body: (server: GoalServer) => Promise<void>) {
  homeTest(name, async ({ root }) => {
    await using server = new GoalServer(root);
    server.setGoal("old", GOAL);
    await body(server);
  });
}

for (const [at, mutation] of ["turn/interrupt", "thread/goal/clear", "thread/goal/set"].entries()) {
  for (const loss of ["request", "reply"]) {
    serverTest(
      `losing the ${loss} of ${mutation} gives one goal, made once, with the remaining budget`,
      async (server) => {
        server.startTurn("old", "goal", 300);
        server.losses[at] = loss;
        const { phase, carried_tokens } = await Journal.of(server, "old").finish("new");
        assert.deepEqual([phase, carried_tokens, server.mostGoals, server.losses, [
          ...server.goals.keys(),
        ]], ["verified", 300, 1, [], ["new"]]);
        assert.partialDeepStrictEqual(server.goals.get("new"), { ...GOAL, tokenBudget: 700 });
        assert.equal(server.calls.filter((method) => method === mutation).length, 1);
      },
    );
  }
}

serverTest(
  "a goal that is edited at any read before its clear refuses, and stays",
  async (server) => {
    const edits = [{ objective: "Other" }, { tokenBudget: 2000 }, { status: "paused" }, {
      createdAt: 99,
    }, { tokensUsed: 1 }];
    for (const edit of edits) {
      for (let read = 1; read <= 4; read++) {
        server.setGoal("old", { ...GOAL, tokensUsed: 5 });
        let reads = 0;
        server.before = (method) =>
          method === "thread/goal/get" && ++reads === read &&
          Object.assign(server.goals.get("old"), edit);
        await assert.rejects(Journal.of(server, "old").attempt("retire"), {
          reason: edit.tokensUsed ? "source_usage_changed" : "source_goal_changed",
        });
      }
    }
    assert(!server.calls.includes("thread/goal/clear"));
  },
);

serverTest(
  "a goal on the target, or a new one on the source, is never overwritten",
  async (server) => {
    const journal = Journal.of(server, "old");
    await assert.rejects(journal.attempt("restore"), { reason: "reconcile_refused" });
    await journal.attempt("retire");
    journal.receipt.target_thread = "new";
    for (
      const [thread, reason] of [["new", "target_goal_changed"], ["old", "source_goal_changed"]]
    ) {
      server.setGoal(thread, GOAL);
      await assert.rejects(journal.attempt("restore"), { reason });
      server.goals.clear();
    }
    assert(!server.calls.includes("thread/goal/set"));
  },
);

serverTest(
  "a manual turn is never interrupted, and a complete goal is not scheduled",
  async (server) => {
    server.startTurn("old", "user");
    await assert.rejects(Journal.of(server, "old").attempt("retire", 200), {
      reason: "source_not_quiet",
    });
    assert(!server.calls.includes("turn/interrupt") && server.goals.has("old"));
    server.setGoal("old", { ...GOAL, status: "complete" });
    assert.throws(() => Journal.of(server, "old"), { reason: "goal_complete" });
  },
);

homeTest(
  "an absent server and a restarted one refuse before any goal call",
  async ({ root }) => {
    const first = new GoalServer(root);
    const { address } = first;

    Deno.renameSync(address.socket, `${root}/old.sock`);
    await assert.rejects(codexServers.connect(address), { reason: "daemon_unavailable" });
    await using second = new GoalServer(root);
    await assert.rejects(codexServers.connect(address), { reason: "daemon_socket_changed" });
    assert.deepEqual([first.calls, second.calls], [[], []]);
    await first[Symbol.asyncDispose]();
  },
);

const link = fc.record({
  cost: fc.nat(400),
  running: fc.boolean(),
  losses: fc.array(fc.constantFrom("request", "reply", undefined), { maxLength: 5 }),
  failures: fc.array(fc.boolean(), { maxLength: 8 }),
});

property(
  "over any chain of resets and faults there is one goal at most, and its budget never grows",
  [fc.option(fc.integer({ min: 1, max: 1000 })), fc.array(link, { minLength: 1, maxLength: 4 })],
  async (tokenBudget, chain) => {
    using home = new Home();
    await using server = new GoalServer(home.root);
    server.setGoal("t0", { ...GOAL, tokenBudget });
    const receipts = [];
    for (const [at, { cost, running, losses, failures }] of chain.entries()) {
      server.startTurn(`t${at}`, "goal", cost);
      if (!running) {
        server.endTurn(`t${at}`);
      }
      server.losses = [...losses];
      receipts.push(
        await Object.assign(Journal.of(server, `t${at}`, receipts), { failures: [...failures] })
          .finish(`t${at + 1}`),
      );
      assert.deepEqual([server.mostGoals, server.turns.size, receipts.at(-1).carried_tokens], [
        1,
        0,
        server.spent,
      ]);
      if (tokenBudget !== null && server.spent >= tokenBudget) {
        return assert.equal(
          server.goals.size,
          0,
        );
      }
      assert.deepEqual([...server.goals.keys()], [`t${at + 1}`]);
      assert.partialDeepStrictEqual(server.goals.get(`t${at + 1}`), {
        ...GOAL,
        tokenBudget: tokenBudget && tokenBudget - server.spent,
      });
    }
  },
  60,
);
