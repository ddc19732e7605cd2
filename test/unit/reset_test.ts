import assert from "node:assert/strict";

import { namesWith, partOf } from "../../lib/harness/registry.ts";
import { inputBox } from "../../lib/harness/screen.ts";
import { envelopeLine, parseEnvelope, readPrompt, unframe } from "../../lib/reset/envelope.ts";
import { installedIn, withHook } from "../../lib/harness/hook_settings.ts";
import { awaitsInput, routeOf } from "../../lib/reset/standing.ts";
import { hintOf, pinnedPids } from "../../lib/terminal/herdr.ts";
import { fixture } from "./homes.ts";
import { fc, property } from "./property.ts";

const PANES = Object.fromEntries(
  await Promise.all(namesWith("pane").map(async (name) => [name, await partOf(name, "pane")])),
);

const PIN = { identity: "a".repeat(64), pid: 4242 };

Deno.test("the envelope line has its specified spelling", () => {
  assert.equal(
    envelopeLine({ foreground: [PIN], session: "old", state: "/é/state", stow: "s1" }),
    `Herdr reset input receipt: {"foreground": [{"identity": "${PIN.identity}", "pid": 4242}], "native_session": ` +
      '{"kind": "id", "value": "old"}, "schema_version": 1, "state": "/\\u00e9/state", "stow": "s1"}',
  );
});

const anyText = fc.string({ unit: "grapheme" });

property("any envelope survives a frame, and only one whole matching frame is removed", [
  anyText,
  anyText,
], (state, before) => {
  const envelope = { foreground: [PIN], session: "old", state, stow: "s1" };
  const input = ` ${before}\n${envelopeLine(envelope)}`;
  const framed = `<pasted_content id="a_1">\n${input}\n</pasted_content id="a_1">`;
  for (const prompt of [input, framed, `\n\n${framed}\n`]) {
    const { text, closing } = readPrompt(prompt);
    assert.deepEqual([text, parseEnvelope(closing)], [input, envelope]);
  }
  for (const prompt of [`x${framed}`, `${framed}x`, framed.replace("a_1", "b")]) {
    assert.equal(unframe(prompt), prompt);
  }
});

Deno.test("each harness's recorded input box is read as empty or as its draft", () => {
  for (const [name, { box }] of Object.entries(PANES)) {
    assert.deepEqual(
      ["empty", "draft"].map((state) => inputBox(fixture(`${name}/box-${state}.txt`), box)),
      ["", "a draft"],
      name,
    );
  }
  assert.equal(
    inputBox(`   enter select · esc back\n${fixture("codex/box-empty.txt")}`, PANES.codex.box),
    undefined,
  );
  const bare = (row) =>
    inputBox(
      `› earlier\n\n• ok\n\n${row}\n\n  model low · /app\n  ? for shortcuts\n`,
      PANES.codex.box,
    );
  assert.deepEqual(["› \x1b[2mAsk Codex\x1b[0m", "› one\n\n  two"].map(bare), ["", "one\n\n  two"]);
  const claude = (row) => inputBox(`────\n${row}\n────\n`, PANES.claude.box);
  assert.equal(claude('❯ \x1b[7mT\x1b[0;2mry "this"\x1b[0m'), "");
  assert.equal(claude("❯ \x1b[38;5;2mgreen\x1b[38;2;3;2;3m\n  more"), "green\n  more");
  assert.equal(claude("❯ \x1b[7mx\x1b[0m"), "x");
  assert.equal(claude(" Do you want to proceed?\n ❯ 1. Yes"), undefined);
});

Deno.test("Herdr's leader is pinned alone, and a foreign hint is an error, not an absence", () => {
  const info = (leader, ...pids) => ({
    foreground_process_group_id: leader,
    foreground_processes: pids.map((pid) => ({ pid })),
  });
  assert.deepEqual([pinnedPids(info(2, 1, 2, 3)), pinnedPids(info(null, 1, 2))], [[2], [1, 2]]);
  for (const bad of [info(2, 1), info(2, 2, 2), info(null)]) {
    assert.throws(() => pinnedPids(bad), { reason: "foreground_unreadable" });
  }
  const session = { source: "herdr:codex", agent: "codex", kind: "id", value: "abc" };
  assert.deepEqual(
    [hintOf({ agent: "codex" }), hintOf({ agent: "codex", agent_session: session })],
    [undefined, "abc"],
  );
  for (const change of [{ source: "herdr:claude" }, { value: "" }, { kind: "path" }]) {
    assert.throws(() => hintOf({ agent: "codex", agent_session: { ...session, ...change } }), {
      reason: "native_hint_malformed",
    });
  }
});

const edit = fc.tuple(fc.constantFrom("claude", "grok"), fc.boolean());

property("after any adds and removes, the shared entry is there once, exactly while it is wanted", [
  fc.array(edit),
  fc.boolean(),
], (edits, hasOwn) => {
  const original = {
    model: "m",
    ...(hasOwn &&
      {
        hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: "mine" }] }], Stop: [] },
      }),
  };
  const wanted = new Set();
  let settings = original;
  for (const [runtime, add] of edits) {
    settings = withHook(
      settings,
      runtime,
      ["UserPromptSubmit", "SessionStart"],
      add ? "'/a b/reset-hook'" : undefined,
    );
    wanted[add ? "add" : "delete"](runtime);
    assert.deepEqual(installedIn(settings)?.wantedBy ?? [], [...wanted].sort());
    if (wanted.size === 0) assert.deepEqual(settings, original);
    else assert.equal(settings.hooks.UserPromptSubmit.length, hasOwn ? 2 : 1);
  }
});

const row = fc.record({
  status: fc.constantFrom(
    "scheduled",
    "delivering",
    "delivered",
    "failed",
    "interrupted",
    "reconciled",
    "abandoned",
  ),
  stage: fc.constantFrom("waiting", "clearing", "pasting"),
  accepted: fc.option(fc.constant({ session: "new" })),
  host_goal: fc.option(
    fc.record({
      phase: fc.constantFrom("prepared", "retiring", "retired", "verified"),
      source_goal: fc.constant({}),
      target_thread: fc.constant(null),
      retiring_turn: fc.constant(null),
    }),
  ),
  origin: fc.constant({ session: "old" }),
});

property(
  "a paste is named only where the gate would take it, and a dead process is never waited for",
  [row, fc.boolean(), fc.boolean()],
  (reset, worker, agent) => {
    fc.pre(
      reset.status !== "scheduled" ||
        (reset.stage === "waiting" && (reset.host_goal?.phase ?? "prepared") === "prepared"),
    );
    const route = routeOf(reset, { session: "old" }, { worker, agent });
    if (route.includes("paste")) {
      assert(awaitsInput(reset) && agent);
    }
    if (!worker && !agent) assert(["done", "reset_again", "abandon"].includes(route), route);
  },
  1000,
);
