import assert from "node:assert/strict";
import { findSession } from "../../lib/settings/read.ts";
import { Home, homeTest, jsonl } from "./homes.ts";
import { fc, property } from "./property.ts";

const ID = "01a2ce04-e5df-7170-ae41-860ab81bb08b";
const header = (home: Home, more = {}) => ({
  type: "session",
  version: 3,
  id: ID,
  cwd: home.cwd,
  ...more,
});
const model = (id, parentId, modelId) => ({
  type: "model_change",
  id,
  parentId,
  provider: "p",
  modelId,
});
const level = (id, parentId, thinkingLevel) => ({
  type: "thinking_level_change",
  id,
  parentId,
  thinkingLevel,
});
const reply = (id, parentId, model) => ({
  type: "message",
  id,
  parentId,
  message: { role: "assistant", provider: "q", model },
});
const note = (id, parentId) => ({ type: "custom", id, parentId });
const brief = ({ provider, model, effort, reason }) => reason ?? `${provider}/${model} ${effort}`;
const latest = (home: Home) =>
  findSession("pi", ID, home, { effort: true }).catch((error) => error);

async function fold(home: Home, entries, more = {}) {
  home.piFile(ID, [header(home, more), ...entries]);
  return brief(await home.inspect("pi", ID));
}

homeTest("a real Pi session has its settings and no permissions", async (home) => {
  const records = home.records("pi/session.jsonl");
  home.piFile(records[0].id, records);
  const settings = await home.inspect("pi", records[0].id);
  assert.deepEqual([brief(settings), settings.source, settings.continuation], [
    "first/beta high",
    "pi-session-v1",
    "resume",
  ]);
  assert(!("permissions" in settings));
});

homeTest("settings come from the leaf's branch, whatever other branches hold", async (home) => {
  const trunk = [model("a", null, "m1"), level("b", "a", "low")];
  assert.equal(
    await fold(home, [...trunk, model("c", "b", "m2"), level("d", "c", "max"), note("e", "b")]),
    "p/m1 low",
  );
  assert.equal(
    await fold(home, [...trunk, model("c", "b", null), { type: "label" }, reply("d", "b", "m3")]),
    "q/m3 low",
  );
  assert.equal(await fold(home, [model("a", "gone", "m1")]), "p/m1 off");
  const linear = [
    model(undefined, undefined, "m1"),
    level(undefined, undefined, "high"),
    reply(undefined, undefined, "m2"),
  ];
  assert.equal(await fold(home, linear, { version: undefined }), "q/m2 high");
});

homeTest("an invalid latest Pi entry never falls back to an earlier one", async (home) => {
  for (
    const last of [
      model("b", "a", ""),
      reply("b", "a", null),
      level("b", "a", "banana"),
      level("b", "a", 1),
      note(undefined, "a"),
      note("b", 7),
      note("a", "a"),
    ]
  ) {
    assert.equal(
      await fold(home, [model("a", null, "m1"), last]),
      "settings-unavailable",
      JSON.stringify(last),
    );
  }
  assert.equal(await fold(home, []), "settings-unavailable");
  assert.equal(await fold(home, [model("a", null, "m")], { version: 1.5 }), "settings-unavailable");
  assert.equal(await fold(home, [model("a", null, "m")], { id: "other" }), "session-unavailable");
  assert.equal(await fold(home, [model("a", null, "m"), header(home)]), "session-unavailable");
  assert.equal(await fold(home, [model("a", null, "m")], { cwd: home.root }), "cwd-refused");
});

homeTest("Pi's store settings are honoured in Pi's order", async (home) => {
  const store = (name, folder) => home.piFile(ID, [header(home), model("a", null, name)], folder);
  const found = async (env = {}) => (await home.inspect("pi", ID, env)).model;
  const agent = { PI_CODING_AGENT_DIR: "~/agent" };
  const slug = store("default").split("/").at(-2);
  assert.equal(
    await found({ PI_CODING_AGENT_DIR: "", PI_CODING_AGENT_SESSION_DIR: "" }),
    "default",
  );
  store("agent", `${home.root}/agent/sessions/${slug}`);
  assert.equal(await found(agent), "agent");
  home.write(`${home.root}/agent/settings.json`, '\ufeff{"sessionDir": "relative"}\r\n');
  store("user", `${home.cwd}/relative`);
  assert.equal(await found(agent), "user");
  home.write(`${home.cwd}/.pi/settings.json`, '{"sessionDir": "~/project"}');
  store("project", `${home.root}/project`);
  assert.equal(await found(agent), "project");
  store("variable", `${home.root}/flat`);
  assert.equal(await found({ ...agent, PI_CODING_AGENT_SESSION_DIR: "~/flat/" }), "variable");
  home.write(`${home.root}/project/twin_${ID}.jsonl`, "");
  assert.equal(await found(agent), "project");
  home.write(`${home.root}/project/twin_${ID}.jsonl`, [header(home)]);
  assert.match((await home.inspect("pi", ID)).detail, /several files/);
});

homeTest(
  "a torn Pi line refuses the strict read, and the lenient one only if it could be a setting",
  async (home) => {
    const whole = jsonl([header(home), model("a", null, "m1")]);
    home.piFile(
      ID,
      `${whole}{"type":"model_ch\n${jsonl([note("b", "a")])}{"type":"message","id":"c`,
    );
    assert.match((await home.inspect("pi", ID)).detail, /Line 3 /);
    assert.equal(brief(await latest(home)), "p/m1 off");
    home.piFile(ID, `${whole}{"type":"model_change","id":"b`);
    assert.equal(brief(await latest(home)), "settings-unavailable");
  },
);

const key = fc.constantFrom("a", "b", "c", "d", "e", "f");
const entry = fc.tuple(
  fc.constantFrom(model, level, reply, note),
  key,
  fc.option(key),
  fc.constantFrom("low", "high", "max"),
)
  .map(([make, ...values]) => make(...values));

property("both Pi reads agree with a plain walk, over repeats, forward parents and cycles", [
  fc.array(entry, { minLength: 1, maxLength: 10 }),
], async (entries) => {
  const byId = new Map(entries.map((one) => [one.id, one]));
  const branch = [];
  for (let at = entries.at(-1); at && branch.length <= entries.length; at = byId.get(at.parentId)) {
    branch.push(at);
  }
  const source = branch.find((one) => one.modelId ?? one.message);
  const effort = branch.find((one) => one.thinkingLevel)?.thinkingLevel ?? "off";
  const valid = source && branch.length <= entries.length;
  const expected = valid
    ? `${source.provider ?? "q"}/${source.modelId ?? source.message.model} ${effort}`
    : "settings-unavailable";
  using home = new Home();
  assert.equal(await fold(home, entries), expected);
  if (source) assert.equal(brief(await latest(home)), expected);
});
