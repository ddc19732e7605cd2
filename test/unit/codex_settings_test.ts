import assert from "node:assert/strict";
import { zstdCompressSync } from "node:zlib";
import { findSession } from "../../lib/settings/read.ts";
import { Home, homeTest, jsonl } from "./homes.ts";
import { fc, property } from "./property.ts";

const RECORDED = {
  status: "recorded",
  approvalPolicy: "on-request",
  filesystem: "read-only",
  network: "restricted",
  approvalsReviewer: "user",
};
const MIB = 1024 * 1024;
const padding = (bytes: number) =>
  JSON.stringify({ type: "response_item", text: "x".repeat(bytes - 34) }) + "\n";

/** Inspects the real one-turn rollout with more records after it. */
function after(home: Home, more, env = {}) {
  const session = home.codex();
  const tail = more(session);
  home.rollout(session.id, jsonl(session.records) + (Array.isArray(tail) ? jsonl(tail) : tail));
  return home.inspect("codex", session.id, env);
}

const latest = (home: Home, id: string) => findSession("codex", id, home, { provider: true });

function refuses({ status, reason, detail }, expected: string, cause: RegExp) {
  assert.deepEqual([status, reason], ["unavailable", expected]);
  assert.match(detail, cause);
}

homeTest("a real rollout gives exactly the documented object", async (home) => {
  const { fingerprint, ...settings } = await after(home, () => []);
  assert.match(fingerprint, /^[0-9a-f]{64}$/);
  assert.deepEqual(settings, {
    v: 1,
    status: "available",
    harness: "codex",
    source: "codex-rollout-v1",
    continuation: "native-approvals",
    sessionId: home.codex().id,
    cwd: home.cwd,
    model: "first-model",
    effort: "high",
    provider: "first",
    permissions: RECORDED,
  });
});

homeTest(
  "writable sessions have settings, a null effort, and no recorded permissions",
  async (home) => {
    for (const name of ["default", "workspace-write", "full-access"]) {
      const { id, records } = home.codex(name);
      home.rollout(id, records);
      const { effort, permissions } = await home.inspect("codex", id);
      assert.deepEqual([effort, permissions], [null, {
        status: "unavailable",
        reason: "permission-profile-unsupported",
      }]);
    }
  },
);

homeTest(
  "permissions come from the latest record alone, each gap with its reason",
  async (home) => {
    const cases = [
      [{ active_permission_profile: { id: ":read-only" } }, undefined],
      [{ approval_policy: undefined }, "permissions-unrecorded"],
      [{ permission_profile: undefined }, "permissions-unrecorded"],
      [{ sandbox_policy: undefined }, "permissions-unrecorded"],
      [{ approval_policy: null }, "approval-policy-unsupported"],
      [{ approval_policy: "untrusted" }, "approval-policy-unsupported"],
      [
        { active_permission_profile: { id: "docs", extends: ":read-only" } },
        "permission-profile-unsupported",
      ],
      [{ network: { allowed_domains: [] } }, "permission-profile-unsupported"],
      [{ file_system_sandbox_policy: {} }, "permission-profile-unsupported"],
      [
        { sandbox_policy: { type: "read-only", network_access: true } },
        "permission-profile-unsupported",
      ],
      [
        { permission_profile: { ...home.codex().turn().payload.permission_profile, more: 1 } },
        "permission-profile-unsupported",
      ],
    ];
    for (const [changes, reason] of cases) {
      const { model, permissions } = await after(home, ({ turn }) => [turn(changes)]);
      assert.deepEqual([model, permissions], [
        "first-model",
        reason ? { status: "unavailable", reason } : RECORDED,
      ]);
    }
  },
);

homeTest("a turn may inherit the reviewer; an update may not", async (home) => {
  const reviewer = async (more) => (await after(home, more)).permissions.approvalsReviewer;
  assert.equal(await reviewer(({ turn }) => [turn({ approvals_reviewer: null })]), "user");
  assert.equal(
    await reviewer((
      { turn },
    ) => [
      turn({ approvals_reviewer: "guardian_subagent" }),
      turn({ approvals_reviewer: undefined }),
    ]),
    "automatic",
  );
  assert.equal(
    await reviewer((
      { turn },
    ) => [turn({ approvals_reviewer: "robot" }), turn({ approvals_reviewer: null })]),
    "unknown",
  );
  assert.equal(
    await reviewer((
      { turn, update },
    ) => [update({ approvals_reviewer: undefined }), turn({ approvals_reviewer: null })]),
    "unknown",
  );
  const { id, records, turn } = home.codex();
  home.rollout(id, [records[0], turn({ approvals_reviewer: undefined })]);
  assert(!("approvalsReviewer" in (await home.inspect("codex", id)).permissions));
});

homeTest("only the latest record must be valid and name the folder", async (home) => {
  const spoiled = await after(
    home,
    (
      { turn },
    ) => [turn({ model: null, cwd: "/gone" }), turn({ model: "@odd ~name", effort: "banana" })],
  );
  assert.deepEqual([spoiled.model, spoiled.effort], ["@odd ~name", "banana"]);
  refuses(
    await after(home, ({ turn }) => [turn({ model: "" })]),
    "settings-unavailable",
    /no model/,
  );
  refuses(await after(home, ({ turn }) => [turn({ effort: 3 })]), "settings-unavailable", /effort/);
  refuses(
    await after(home, ({ update }) => [update({ model_provider_id: null })]),
    "settings-unavailable",
    /provider/,
  );
  refuses(
    await after(home, ({ update }) => [update({}, { thread_id: crypto.randomUUID() })]),
    "settings-unavailable",
    /another thread/,
  );
  refuses(await after(home, ({ turn }) => [turn({ cwd: home.root })]), "cwd-refused", /belongs to/);
});

homeTest("a bad request, harness or folder is refused", async (home) => {
  const { id } = home.codex();
  refuses(await home.inspect("claude", id), "unsupported-harness", /Codex or Pi/);
  refuses(await home.inspect("codex", "last"), "invalid-request", /UUID/);
  for (const cwd of ["app", "/a\nb", "/" + "é".repeat(2048)]) {
    refuses(await home.inspect("codex", id, { cwd }), "invalid-request", /absolute/);
  }
  refuses(await home.inspect("codex", id, { HCN_READ_LIMITS: "huge" }), "invalid-request", /wide/);
  refuses(await home.inspect("codex", id, { cwd: "/no/such" }), "cwd-refused", /not a folder/);
  refuses(await home.inspect("codex", id), "session-unavailable", /no session/);
});

homeTest("wrong identity, links, special files, twins and archives are refused", async (home) => {
  const { id, records } = home.codex();
  const inspect = () => home.inspect("codex", id);
  const stranger = home.codex("default").records;
  for (const content of [stranger, records.slice(1), [...records, ...stranger], []]) {
    home.rollout(id, content);
    refuses(await inspect(), "session-unavailable", /header/);
  }
  const path = home.rollout(id, [records[0]]);
  refuses(await inspect(), "settings-unavailable", /no model/);
  const twin = home.rollout(id, records, ".jsonl", "sessions/2026/12/30");
  refuses(await inspect(), "session-unavailable", /several files/);
  Deno.removeSync(twin);
  const archived = home.rollout(id, records, ".jsonl", "archived_sessions");
  Deno.removeSync(path);
  refuses(await inspect(), "session-unavailable", new RegExp(`codex unarchive ${id}`));
  Deno.renameSync(archived, `${home.root}/elsewhere`);
  Deno.symlinkSync(`${home.root}/elsewhere`, path);
  refuses(await inspect(), "session-unavailable", /symbolic link/);
  Deno.removeSync(path);
  new Deno.Command("mkfifo", { args: [path] }).outputSync();
  refuses(await inspect(), "session-unavailable", /not a regular file/);
});

homeTest(
  "a damaged or unfinished line is refused by its number, without its text",
  async (home) => {
    const { id, records } = home.codex();
    const line = new RegExp(`Line ${records.length + 1} `);
    const broken = await after(home, ({ turn }) => '{"secret words\n' + jsonl([turn()]));
    refuses(broken, "session-unavailable", line);
    assert.doesNotMatch(broken.detail, /secret/);
    refuses(await after(home, () => "{}\n"), "settings-unavailable", line);
    refuses(await after(home, () => '{"type":"event_msg"}'), "source-incomplete", line);
    home.rollout(
      id,
      Buffer.concat([
        Buffer.from(jsonl(records) + '{"type":"'),
        Buffer.from([0xff]),
        Buffer.from('"}\n'),
      ]),
    );
    refuses(await home.inspect("codex", id), "session-unavailable", /UTF-8/);
  },
);

homeTest("a file that grows during the read is refused", async (home) => {
  const { id, records } = home.codex();
  const path = home.rollout(id, jsonl(records) + padding(MIB).repeat(8));
  const { readSync } = Deno.FsFile.prototype;
  let appends = 3;
  Deno.FsFile.prototype.readSync = function (block) {
    if (appends-- > 0) Deno.writeTextFileSync(path, padding(99), { append: true });
    return readSync.call(this, block);
  };
  refuses(
    await home.inspect("codex", id).finally(() => Deno.FsFile.prototype.readSync = readSync),
    "source-changed",
    /changed while/,
  );
});

homeTest(
  "each read limit holds at its value, refuses just past it, and can be raised",
  async (home) => {
    const wide = { HCN_READ_LIMITS: "wide" };
    assert.equal((await after(home, () => padding(MIB))).status, "available");
    refuses(await after(home, () => padding(MIB + 1)), "source-too-large", /HCN_READ_LIMITS=wide/);
    assert.equal((await after(home, () => padding(MIB + 1), wide)).status, "available");

    const { id, records } = home.codex();
    const full = padding(MIB - 1).repeat(63) + padding(MIB - 1 - Buffer.byteLength(jsonl(records)));
    assert.equal((await after(home, () => full)).status, "available");
    refuses(await after(home, () => full + "\n"), "source-too-large", /HCN_READ_LIMITS=wide/);
    assert.equal((await home.inspect("codex", id, wide)).status, "available");

    const path = home.rollout(id, records);
    for (let n = 4; n < 16_384; n++) Deno.linkSync(path, `${path}.${n}`);
    assert.equal((await home.inspect("codex", id)).status, "available");
    Deno.linkSync(path, `${path}.more`);
    refuses(await home.inspect("codex", id), "session-unavailable", /16384.*HCN_READ_LIMITS=wide/);
    assert.equal((await home.inspect("codex", id, wide)).status, "available");
  },
);

homeTest("a packed rollout is read within the same limits, and a plain twin wins", async (home) => {
  const { id, records, turn } = home.codex();
  const pack = (text) => home.rollout(id, zstdCompressSync(text), ".jsonl.zst");
  pack(jsonl([...records, turn({ model: "packed" })]) + padding(MIB).repeat(3));
  const first = await home.inspect("codex", id);
  assert.deepEqual([first.model, (await latest(home, id)).model], ["packed", "packed"]);
  assert.equal((await home.inspect("codex", id)).fingerprint, first.fingerprint);
  pack(jsonl(records) + padding(MIB).repeat(65));
  refuses(await home.inspect("codex", id), "source-too-large", /larger than/);
  home.rollout(
    id,
    zstdCompressSync(jsonl(records) + jsonl([turn({ model: crypto.randomUUID() })])).subarray(
      0,
      -9,
    ),
    ".jsonl.zst",
  );
  assert.equal((await home.inspect("codex", id)).status, "unavailable");
  home.rollout(id, records);
  assert.equal((await home.inspect("codex", id)).model, "first-model");
});

homeTest(
  "a revert is followed to its newest file, and unordered ones are ambiguous",
  async (home) => {
    const { id, records, turn } = home.codex();
    const revert = (uuid, model) =>
      home.rollout(id, [records[0], turn({ model })], `_${uuid}.jsonl`);
    home.rollout(id, records);
    revert("01a2ce00-0002-7000-8000-000000000000", "second revert");
    revert("01a2ce00-0001-7000-8000-ffffffffffff", "first revert");
    assert.equal((await home.inspect("codex", id)).model, "second revert");
    revert("01a2ce00-0002-7000-8000-000000000001", "a tie");
    refuses(await home.inspect("codex", id), "session-unavailable", /several files/);
  },
);

homeTest(
  "the fingerprint follows the content and the file, not its dates or mode",
  async (home) => {
    const { id, records } = home.codex();
    const print = async () => (await home.inspect("codex", id)).fingerprint;
    const path = home.rollout(id, records);
    const seen = [await print()];
    Deno.utimeSync(path, 1, 1);
    Deno.chmodSync(path, 0o600);
    assert.equal(await print(), seen[0]);
    Deno.renameSync(home.write(`${home.root}/copy`, records), path);
    seen.push(await print());
    home.rollout(id, jsonl(records).replaceAll("first-model", "other-model"));
    seen.push(await print());
    Deno.writeTextFileSync(path, padding(99), { append: true });
    seen.push(await print());
    assert.equal(new Set(seen).size, 4);
  },
);

homeTest(
  "a BOM, CRLF, blank lines, letter case, a trailing slash and a linked folder change nothing",
  async (home) => {
    const { id, records } = home.codex();
    home.rollout(id, "\ufeff\r\n" + jsonl(records).replaceAll("\n", "\r\n\r\n") + "  ");
    Deno.symlinkSync(home.cwd, `${home.root}/link`);
    Deno.symlinkSync(`${home.root}/.codex`, `${home.root}/store`);
    const clean = await home.inspect("codex", id);
    const typed = await home.inspect("codex", id.toUpperCase(), {
      cwd: `${home.root}/link/`,
      CODEX_HOME: `${home.root}/store/`,
    });
    assert.deepEqual([clean.permissions, typed.fingerprint, typed.cwd], [
      RECORDED,
      clean.fingerprint,
      `${home.root}/link/`,
    ]);
    assert.equal((await latest(home, id)).model, "first-model");
  },
);

homeTest(
  "the lenient read passes over damage unless it could be the latest settings",
  async (home) => {
    const { id, records, turn } = home.codex();
    const tornTurn = JSON.stringify(turn()).slice(0, 120);
    const tornItem = '{"timestamp":"t","ordinal":9,"type":"response_item","payload":{"type":"mess';
    home.rollout(
      id,
      `${jsonl(records)}${tornTurn}\n${jsonl([turn({ model: "later" })])}junk\n${tornItem}`,
    );
    assert.equal((await latest(home, id)).model, "later");
    for (
      const torn of [
        tornTurn,
        '{"timestamp":"20',
        '{"timestamp":"t","type":"event_msg","payload":{"type":"thread_se',
      ]
    ) {
      home.rollout(id, jsonl(records) + torn);
      await assert.rejects(latest(home, id), { reason: "settings-unavailable" });
    }
  },
);

const word = fc.string({ unit: fc.constantFrom("a", "é", "\u2028", '"', "😀"), minLength: 1 });
const change = fc.record({
  isUpdate: fc.boolean(),
  model: word,
  effort: fc.option(word),
  provider: word,
  noise: fc.nat(90_000),
});

property("both Codex reads give the last record's settings and the last update's provider", [
  fc.array(change, { minLength: 1, maxLength: 6 }),
], async (changes) => {
  using home = new Home();
  const { id, records, turn, update } = home.codex();
  home.rollout(
    id,
    jsonl([records[0]]) + changes.map(({ isUpdate, model, effort, provider, noise }) =>
      jsonl([
        isUpdate
          ? update({ model, reasoning_effort: effort, model_provider_id: provider })
          : turn({ model, effort }),
      ]) + padding(40 + noise)
    ).join(""),
  );
  const expected = [
    changes.at(-1).model,
    changes.at(-1).effort,
    changes.findLast(({ isUpdate }) => isUpdate)?.provider ?? "first",
  ];
  for (
    const { model, effort, provider } of [await home.inspect("codex", id), await latest(home, id)]
  ) {
    assert.deepEqual([model, effort, provider], expected);
  }
}, 60);
