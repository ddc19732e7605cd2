import assert from "node:assert/strict";

import { assertProved } from "../../lib/harness/codex/check.ts";
import { installedBinary } from "../../lib/harness/codex/side_server.ts";
import { connect } from "../../lib/harness/codex/socket.ts";
import { Threads } from "../../lib/harness/codex/threads.ts";

import { labTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { schemaCheck } from "../lab/schema.ts";
import { codexSession } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

labTest(
  "a paused goal makes a round trip with no model turn, and every call fits Codex's schema",
  async (lab) => {
    const thread = await codexSession(lab, ["--yolo"]);
    await lab.ok([
      "codex",
      "app-server",
      "generate-json-schema",
      "--experimental",
      "--out",
      "schemas",
    ]);
    const fits = schemaCheck(JSON.parse(lab.read("schemas/ClientRequest.json")));
    const socket = `${lab.root}/codex.sock`;
    lab.spawn(["codex", "app-server", "--listen", `unix://${socket}`]);
    const { ino, mtime, uid } = await eventually(
      "the socket",
      () => Deno.stat(socket).catch(() => {}),
    );
    await using client = await connect({
      socket,
      file: { ino, modified: mtime.getTime(), owner: uid },
    });
    const notify = client.notify.bind(client);
    client.notify = (message) => (fits(message), notify(message));
    const threads = new Threads(client);

    assert.equal(await threads.isUnattended(thread, lab.cwd), false);
    assert.deepEqual(await threads.loaded(), []);
    await client.call("thread/resume", { threadId: thread });
    assert.equal(await threads.isUnattended(thread, lab.cwd), true);
    for (const status of ["paused", "blocked", "usageLimited"]) {
      const goal = { objective: "Ship it", status, tokenBudget: 1000 };
      await threads.setGoal(thread, goal);
      assert.partialDeepStrictEqual(await threads.goal(thread), { ...goal, tokensUsed: 0 });
      await threads.clearGoal(thread);
      assert.equal(await threads.goal(thread), null);
    }
    assert.equal(lab.model.requests.all.length, 1);

    lab.model.when('source="goal"', [HANG]);
    await threads.setGoal(thread, { objective: "Ship it", status: "active", tokenBudget: null });
    await lab.model.request('source="goal"');
    const { id, automatic } = await threads.runningTurn(thread);
    await threads.interrupt(thread, id);
    await eventually("the interrupt", async () => !await threads.runningTurn(thread));
    assert.deepEqual([
      automatic,
      await threads.isUnattended(thread, lab.cwd),
      await threads.runningTurn(thread),
    ], [true, true, undefined]);
  },
);

labTest("a binary is checked once, and refused only for the calls that it lacks", async (lab) => {
  const real = installedBinary({ env: lab.env, cwd: lab.cwd });
  const program = lab.write(
    "codex-without-goals",
    `#!/bin/sh
    echo >> ${lab.cwd}/runs
    [ "$2" = generate-json-schema ] || exec ${real} "$@"
    ${real} "$@" && perl -pi -e 's{thread/goal/clear}{thread/goal/drop}' schema/ClientRequest.json`,
  );
  Deno.chmodSync(program, 0o755);
  const checks = `${lab.root}/checks`;
  await assertProved(program, "threads", checks);
  await assert.rejects(assertProved(program, "goals", checks), {
    reason: "unsupported_goal_protocol",
    message: /it has no thread\/goal\/clear/,
  });
  await assertProved(real, "goals", checks);
  assert.deepEqual([lab.read("runs"), lab.model.requests.all], ["\n\n", []]);
});
