import assert from "node:assert/strict";
import { listSessions } from "../../mod.ts";
import { findSession } from "../../lib/settings/read.ts";
import { homeTest, jsonl } from "./homes.ts";

const ID = "fb2a2eb9-c42d-4446-b0f4-c6567d811cac";

homeTest(
  "sessions are listed newest first, by folder, with causes and without conversation",
  async (home) => {
    const [codex, broken, moved] = ["read-only", "default", "full-access"].map((name) =>
      home.codex(name)
    );
    const [pi, claude] = [home.records("pi/session.jsonl"), home.records("claude/session.jsonl")];
    [
      home.rollout(codex.id, codex.records),
      home.piFile(pi[0].id, pi),
      home.claudeFile(ID, claude),
      home.rollout(broken.id, [...broken.records, broken.turn({ model: null })]),
      home.rollout(moved.id, [...moved.records, moved.turn({ cwd: home.root })]),
    ].forEach((path, at) => Deno.utimeSync(path, 0, 1000 + at));
    const rows = await listSessions(home);
    assert.deepEqual(
      rows.map((
        { harness, model, effort, permissions, unreadable },
      ) => [harness, model, effort, permissions ?? unreadable.reason]),
      [
        ["codex", null, null, "settings-unavailable"],
        ["claude", "claude-sonnet-4-6", "low", "default"],
        ["pi", "beta", "high", "unrestricted"],
        ["codex", "first-model", "high", "read-only, on-request"],
      ],
    );
    assert.doesNotMatch(JSON.stringify(rows), /earlier conversation/);
    assert.deepEqual(
      (await listSessions({ ...home, all: true, limit: 1 })).map(({ id, cwd }) => [id, cwd]),
      [[moved.id, home.root]],
    );
    assert.equal((await listSessions({ ...home, harness: "pi" })).length, 1);
  },
);

homeTest("Claude's settings follow the branch that its resume would take", async (home) => {
  const user = (uuid, parentUuid, permissionMode?) => ({
    parentUuid,
    type: "user",
    uuid,
    permissionMode,
    cwd: home.cwd,
  });
  const said = (uuid, parentUuid, model, more = {}) => ({
    parentUuid,
    type: "assistant",
    uuid,
    message: { model },
    ...more,
  });
  const leaf = (leafUuid) => ({ type: "last-prompt", leafUuid });
  const read = async (records, tail = "") => {
    home.claudeFile(
      ID,
      jsonl([user("u", null, "plan"), said("a", "u", "one", { effort: "low" }), ...records]) + tail,
    );
    const { model, effort, access } = await findSession("claude", ID, home, {});
    return `${model} ${effort} ${access}`;
  };
  assert.equal(await read([said("b", "u", "two")]), "two null plan");
  assert.equal(await read([leaf("a"), said("b", "u", "two")]), "one low plan");
  assert.equal(
    await read([
      leaf("a"),
      user("v", "a", "default"),
      said("b", "v", "two", { requestedModel: "two[1m]" }),
    ]),
    "two[1m] null default",
  );
  assert.equal(
    await read([leaf("00000000-0000-0000-0000-000000000000"), said("b", "a", "<synthetic>")]),
    "one low plan",
  );
  assert.equal(
    await read([said("s", "a", "small", { isSidechain: true }), {
      type: "permission-mode",
      permissionMode: "auto",
    }]),
    "one low auto",
  );
  assert.equal(
    await read(
      [{ parentUuid: null, logicalParentUuid: "a", type: "system", uuid: "c" }],
      'junk\n{"parentUuid":"c","mess',
    ),
    "one low plan",
  );
  await assert.rejects(read([], '{"type":"permission-mode","permissionM'), /damaged line/);
  await assert.rejects(read([user("x", "y"), user("y", "x")]), /cycle/);
});
