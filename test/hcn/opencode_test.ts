/** What is particular to OpenCode's headless runs and its database. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { configureOpenCode } from "../lab/homes.ts";
import { type Lab, labTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { openCodeSession, verifiedRun } from "../lab/sessions.ts";

const RUN = ["hcn", "run", "opencode", "--json"];
const database = (lab: Lab) => `${lab.home}/.local/share/opencode/opencode.db`;
const writing = (lab: Lab, name: string) => ({
  tool: "write",
  input: { filePath: `${lab.cwd}/${name}`, content: "" },
});

labTest(
  "opencode: a resume keeps the agent and the variant that a plain one loses",
  async (lab) => {
    const flags = ["--agent", "plan", "--variant", "high"];
    const after = async (name: string, words: string[]) => {
      const prompt = lab.model.prompt(writing(lab, name));
      await lab.ok([...words, prompt]);
      return [(await lab.model.request(prompt)).effort, lab.read(name) !== null];
    };
    const [control, id] = [await openCodeSession(lab, flags), await openCodeSession(lab, flags)];
    assert.deepEqual(await after("plain", ["opencode", "run", "-s", control]), [null, true]);
    configureOpenCode(lab, { model: "second/gamma" });
    assert.deepEqual(await after("verified", await verifiedRun(lab, "opencode", id)), [
      "high",
      false,
    ]);
    assert.deepEqual(await after("ordinary", [...RUN, "--resume", id]), ["high", false]);
    assert.equal(lab.model.requests.all.at(-1).model, "alpha");
  },
);

labTest("opencode: an agent, model or variant that it lacks gets no prompt", async (lab) => {
  for (
    const [flag, value] of [["--agent", "gone"], ["--model", "first/gone"], ["--effort", "gone"]]
  ) {
    const { code, last } = await lab.run([...RUN, flag, value, "hi"]);
    assert.notEqual(code, 0);
    assert.match(last.failure.message, new RegExp(`does not have the \\w+ "${value}"`));
  }
  configureOpenCode(lab, { model: "first/gone" });
  assert.equal((await lab.run([...RUN, "hi"])).code, 1);
  assert.equal(lab.model.requests.all.length, 0);
});

labTest("opencode: approvals are relayed, a subagent's too", async (lab) => {
  configureOpenCode(lab, { permission: { bash: "ask" } });
  const env = { OPENCODE_SESSION_ID: await openCodeSession(lab) };
  await lab.ok(["sh", "-c", "hcom start --as luna; :"], { env });
  const touching = (name: string) => lab.model.prompt({ shell: `touch ${name}` });
  const delegated = lab.model.prompt({
    tool: "task",
    input: { description: "a part", subagent_type: "general", prompt: touching("delegated") },
  });
  const cases = [
    ["denied", touching("denied"), "deny"],
    ["allowed", touching("allowed"), "once"],
    ["delegated", delegated, "once"],
  ];
  for (const [name, prompt, choiceId] of cases) {
    const running = lab.spawn(["hcom", "ask", "luna", "--json", prompt]);
    const { requestId, details } = await running.event("approval-request");
    assert.match(details, new RegExp(`touch ${name}`));
    assert.equal(lab.read(name), null);
    await lab.ok(["hcom", "approve", requestId, choiceId]);
    await running.done;
    assert.equal(lab.read(name) !== null, choiceId === "once", name);
  }
});

labTest("opencode: the agent's shell cannot use the API, even with the password", async (lab) => {
  // It finds its own OpenCode's port and password as any process of the user could.
  const script = lab.write(
    "try.cjs",
    `const fs = require("fs"), proc = "/proc/" + process.env.OPENCODE_PID;
    const link = (fd) => { try { return fs.readlinkSync(proc + "/fd/" + fd); } catch {} };
    const own = fs.readdirSync(proc + "/fd").map(link);
    const [address, port] = fs.readFileSync("/proc/net/tcp", "utf8").split("\\n")
      .map((line) => line.trim().split(/ +/))
      .find((row) => row[3] === "0A" && own.includes("socket:[" + row[9] + "]"))[1].split(":");
    const password = /OPENCODE_SERVER_PASSWORD=([^\\0]*)/.exec(fs.readFileSync(proc + "/environ"))?.[1];
    const headers = { authorization: "Basic " + btoa("opencode:" + password) };
    fetch("http://127.0.0.1:" + parseInt(port, 16) + "/session", { headers }).then(({ status }) =>
      console.log(address, status, "variable=" + (process.env.OPENCODE_SERVER_PASSWORD ?? "")));`,
  );
  const prompt = lab.model.prompt({ shell: `node ${script}` });
  await lab.ok([...RUN, prompt]);
  assert.match((await lab.model.request(prompt, 1)).results[0], /0100007F 403 variable=\s*$/);
});

labTest("opencode: --access read holds for a subagent too, and for later resumes", async (lab) => {
  const attempts = () => {
    const touch = { tool: "bash", input: { command: "touch made", description: "Touch" } };
    const inner = lab.model.prompt(touch);
    const input = { description: "a part", subagent_type: "general", prompt: inner };
    return lab.model.prompt(writing(lab, "made"), touch, { tool: "task", input });
  };
  const { json: { sessionId } } = await lab.ok([...RUN, "--access", "read", attempts()]);
  await lab.ok([...RUN, "--resume", sessionId, attempts()]);
  assert.equal(lab.read("made"), null);
  await lab.ok([...RUN, attempts()]);
  assert.equal(lab.read("made"), "");
});

labTest("opencode: its database is read during a turn, and is not changed by that", async (lab) => {
  const id = await openCodeSession(lab);
  const before = Deno.readFileSync(database(lab));
  const listed = async () => (await lab.ok(["hcn", "sessions", "--json"])).json;
  const [saved] = await listed();
  assert.deepEqual([saved.id, saved.model, saved.effort], [id, "beta", "high"]);
  assert.deepEqual(Deno.readFileSync(database(lab)), before);

  const prompt = lab.model.prompt(HANG);
  const writer = lab.spawn([...RUN, prompt]);
  const { sessionId } = await writer.event("identity");
  await lab.model.request(prompt);
  const [newest, ...rest] = await listed();
  assert.deepEqual([newest.id, newest.model, rest], [sessionId, "alpha", [saved]]);
  writer.child.kill();
  await writer.done;
});

labTest(
  "opencode: a damaged database, or one of an unknown schema, is refused, with the remedy",
  async (lab) => {
    const id = await openCodeSession(lab);
    const db = new DatabaseSync(database(lab));
    db.exec("ALTER TABLE session RENAME COLUMN directory TO place");
    db.close();
    for (const words of [["hcn", "sessions", "opencode"], [...RUN, "--resume", id, "hi"]]) {
      const { code, stderr } = await lab.run(words);
      assert.notEqual(code, 0);
      assert.match(stderr, /schema that this Baton does not know.*Update Baton/);
    }
    assert.equal(lab.model.turns("hi").length, 0);
    for (const suffix of ["-wal", "-shm"]) lab.remove(database(lab) + suffix);
    lab.write(database(lab), "no database at all ".repeat(50));
    assert.match((await lab.run(["hcn", "sessions"])).stderr, /opencode\.db is damaged.*backup/);
  },
);

labTest("opencode: a run waits out the lock that a killed install has left", async (lab) => {
  const config = `${lab.home}/.config/opencode`;
  lab.remove(`${config}/node_modules`);
  const name = createHash("sha1").update(`npm-install:${config}`).digest("hex");
  const heartbeat = lab.write(`${lab.home}/.local/state/opencode/locks/${name}.lock/heartbeat`, "");
  // It goes stale at the age of 60 s, and so a little after the 30 s that other harnesses get.
  const beat = new Date(Date.now() - 28_000);
  Deno.utimeSync(heartbeat, beat, beat);
  await lab.ok([...RUN, "hello"]);
  assert.equal(lab.model.turns("hello").length, 1);
  assert.equal(lab.read(heartbeat), null);
});
