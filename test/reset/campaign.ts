/** Kills the deliverer and the hook, and fails the store, at every durable step of a reset. */
import assert from "node:assert/strict";
import { withFaults } from "../lab/faults.ts";
import { eventually } from "../lab/wait.ts";
import { type Foreman, foremanTest } from "./foreman.ts";

const EMPTY_BOX = /^❯.?\s*\n─/m;

/** The operator's first step on any route: an idle pane with an empty input box. */
async function restorePane({ pane, lab }: Foreman) {
  await lab.noProcessLeft(/reset-hook|foreman/, 20_000);
  await eventually("an empty box", async () => {
    const screen = await pane.screen();
    if (screen.includes("esc to interrupt")) return false;
    if (EMPTY_BOX.test(screen)) return true;
    await pane.keys("C-u", "BSpace");
  });
}

/** Does what `reset-status` says, until it says that nothing is left. */
async function followRoute(foreman: Foreman, stow: string) {
  const { pane, lab } = foreman;
  const routes = [];
  while (true) {
    await restorePane(foreman);
    const { route, resume_prompt, status } = await foreman.status(stow);
    routes.push(route);
    assert(routes.length <= 4, routes.join());
    if (route === "done") return routes;
    if (route === "reset_again") {
      assert.deepEqual([status, foreman.continuations(stow)], ["failed", []]);
      return routes;
    }
    if (route === "clear_then_paste") {
      const starts = lab.read("starts");
      await pane.submit("/clear");
      await eventually("the clear", () => lab.read("starts") !== starts);
      await restorePane(foreman);
    }
    if (foreman.continuations(stow).length === 0) {
      await pane.submit(resume_prompt);
      await lab.model.request(`--stow ${stow}\n`, 1);
    }
    assert.equal(
      (await foreman.run("reset-reconcile", "--stow", stow, "--outcome", "delivered")).status,
      "reconciled",
    );
  }
}

function prepare(lab) {
  lab.write(`${lab.home}/.claude/settings.json`, {
    hooks: {
      SessionStart: [{ hooks: [{ type: "command", command: `echo >> ${lab.cwd}/starts` }] }],
    },
  });
  return withFaults(lab);
}

export function campaign(terminal: string) {
  foremanTest(
    "after a fault at any durable step, one continuation at most, and the named route works",
    "claude",
    { terminal, prepare },
    async (foreman, lab, arm) => {
      await foreman.run("member", "add", "worker", "--task", "tests");
      await foreman.run("event", "add", "worker", "started");
      await foreman.run("event", "ack", "1");
      const seen = new Set();
      let hold = [];
      for (const command of ["foreman.ts deliver", "reset-hook.ts --adapter"]) {
        // A failing store is the same in every terminal.
        for (const mode of ["before", "after", ...terminal === "tmux" ? ["fail"] : []]) {
          for (let step = 1, reached = true; reached; step++) {
            const stow = await foreman.stow();
            await foreman.run("hold", "resume", ...hold);
            const dispositions = [{ member: "worker", outcome: "continues", evidence: "its log" }];
            hold = [
              (await foreman.run(
                "hold",
                "add",
                "--record",
                lab.write("hold.json", {
                  id: stow,
                  kind: "handoff",
                  resume_condition: "back",
                  evidence: [],
                  dispositions,
                }),
              )).id,
            ];
            const supervision = async () =>
              (({ members, events, holds }) => ({ members, events, holds }))(
                await foreman.run("show"),
              );
            const before = await supervision();
            const disarm = arm(command, step, mode);
            assert.equal((await foreman.reset({}, stow)).scheduled, true);
            await foreman.settled(stow);
            reached = disarm();
            const routes = await followRoute(foreman, stow);
            routes.forEach((route) => seen.add(route));
            const where = `${command} ${mode} ${step}: ${routes}`;
            if (routes.at(-1) === "done") await lab.model.request(`--stow ${stow}\n`, 1);
            assert.equal(
              foreman.continuations(stow).length,
              routes.at(-1) === "done" ? 1 : 0,
              where,
            );
            assert.deepEqual(await supervision(), before, where);
            if (!reached) assert(step > 2 && routes.join() === "done", where);
          }
        }
      }
      assert.deepEqual([...seen].sort(), [
        "clear_then_paste",
        "done",
        "paste",
        "reconcile",
        "reset_again",
      ]);
    },
  );

  foremanTest(
    "one lost child is replaced within the allowance, and two end the reset with the context intact",
    "claude",
    { terminal, prepare },
    async (foreman, lab, arm) => {
      arm("foreman.ts deliver", 0, "before", 2);
      const lost = await foreman.reset();
      assert.deepEqual([lost.error, (await foreman.status(lost.stow)).route], [
        "startup_lost",
        "reset_again",
      ]);
      await restorePane(foreman);
      assert.equal((await foreman.reset({}, lost.stow)).error, "reset_ended");
      await restorePane(foreman);
      arm("foreman.ts deliver", 0, "before");
      const { stow } = await foreman.reset();
      assert.deepEqual([(await foreman.delivered(stow)).lost_children, lab.read("starts")], [
        1,
        "\n\n",
      ]);
    },
  );
}
