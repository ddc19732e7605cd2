import assert from "node:assert/strict";
import { dirname } from "node:path";
import { shortIds } from "../../lib/agent/id_prefix.ts";
import { sessionTable } from "../../lib/cli/hcom/session_table.ts";
import { findSession } from "../../lib/settings/read.ts";
import { listSessions } from "../../mod.ts";
import { type Home, homeTest } from "./homes.ts";

const ID = "fb2a2eb9-c42d-4446-b0f4-c6567d811cac";

/** One real session of each harness, as its name, id and file. */
function oneOfEach(home: Home): string[][] {
  const [codex, pi] = [home.codex(), home.records("pi/session.jsonl")];
  return [
    ["claude", ID, home.claudeFile(ID, home.records("claude/session.jsonl"))],
    ["codex", codex.id, home.rollout(codex.id, codex.records)],
    ["pi", pi[0].id, home.piFile(pi[0].id, pi)],
  ];
}

async function assertFound(home: Home, sessions: string[][], cwd: string) {
  const rows = await listSessions({ env: home.env, cwd });
  assert.deepEqual(
    rows.map(({ harness, id, unreadable }) => [harness, id, unreadable]).sort(),
    sessions.map(([harness, id]) => [harness, id, undefined]),
  );
  for (const [harness, id, file] of sessions) {
    assert.equal((await findSession(harness, id, { env: home.env, cwd }, {})).location, file);
  }
}

homeTest("strays in a store hide no session, and are none", async (home) => {
  const sessions = oneOfEach(home);
  for (const [harness, , file] of sessions) {
    const [parent, name] = [dirname(dirname(file)), file.split("/").at(-1)];
    home.write(`${parent}/.DS_Store`, "");
    home.write(`${parent}/01`, "a file where a folder could be");
    home.write(`${parent}/02/${name}/a folder`, "");
    Deno.symlinkSync(`${parent}/03`, `${parent}/03`);
    Deno.mkdirSync(`${parent}/04`);
    Deno.symlinkSync("/nowhere", `${parent}/04/${name}`);
    home.write(`${dirname(file)}/notes.jsonl`, "not a session");
    if (harness === "codex") continue;
    home.write(`${parent}/empty/${name}`, "");
    home.write(`${parent}/backup/${name}`, Deno.readFileSync(file));
    Deno.copyFileSync(file, file.replace(".jsonl", " copy.jsonl"));
  }
  home.claudeFile(crypto.randomUUID(), [{ type: "summary", summary: "Only a summary" }]);
  await assertFound(home, sessions, home.cwd);
  assert.equal((await listSessions({ ...home, all: true })).length, 3);
});

homeTest("a session is found through links, to its file and to its folder", async (home) => {
  const sessions = oneOfEach(home);
  for (const [harness, , file] of sessions) {
    Deno.renameSync(file, `${home.root}/${harness}`);
    Deno.symlinkSync(`${home.root}/${harness}`, file);
  }
  await assertFound(home, sessions, `${home.cwd}/`);
  Deno.renameSync(home.cwd, `${home.root}/moved`);
  Deno.symlinkSync(`${home.root}/moved`, home.cwd);
  await assertFound(home, sessions, home.cwd);
  await assertFound(home, sessions, `${home.root}/moved`);
});

homeTest("only what Claude accepted, and its flags take, is read as a choice", async (home) => {
  const said = (content) => ({ type: "user", message: { content } });
  const printed = (text) => said(`<local-command-stdout>${text}</local-command-stdout>`);
  const model = (name) =>
    said(`<command-name>/model</command-name><command-args>${name}</command-args>`);
  const answer = (effort) => ({ type: "assistant", message: { model: "one" }, effort });
  const read = async (...records) => {
    home.claudeFile(
      ID,
      [{ ...said("hello"), permissionMode: "default" }, answer("low"), ...records].map((
        one,
        at,
      ) => (
        { parentUuid: `${at - 1}`, ...one, uuid: `${at}`, cwd: home.cwd }
      )),
    );
    const { model, effort, access } = await findSession("claude", ID, home, {});
    return `${model} ${effort} ${access}`;
  };
  assert.equal(await read(model("sonnet"), printed("Set model to `S`")), "sonnet low default");
  assert.equal(await read(model("nope"), printed("Model 'nope' not found")), "one low default");
  assert.equal(
    await read(model(""), printed("Set model to `S` with `max` effort")),
    "one max default",
  );
  assert.equal(await read(printed("Effort level set to auto")), "one null default");
  assert.equal(await read(printed("Set effort level to max"), answer("high")), "one high default");
  assert.equal(await read(answer("banana")), "one null default");
  assert.equal(await read({ ...said("more"), permissionMode: "delegate" }), "one low plan");
});

homeTest("an old Codex fork of a fork repeats headers that it does not name", async (home) => {
  const { id, records: [header, ...rest] } = home.codex();
  const ancestor = () => ({ ...header, payload: { ...header.payload, id: crypto.randomUUID() } });
  home.rollout(id, [header, ancestor(), ancestor(), ...rest]);
  assert.equal((await home.inspect("codex", id)).status, "available");
});

Deno.test("a short id is unique, and the table of sessions fits any width", () => {
  assert.deepEqual(
    [...shortIds(["01a2d580-97", "01a2d580-a0", "abcdef0123", "ab"]).values()],
    ["01a2d580-9", "01a2d580-a", "ab", "abcdef01"],
  );
  const session = {
    id: "01a2d580-9",
    harness: "codex",
    updatedAt: "2027-01-01T00:00:00Z",
    cwd: "/a/long\x1b[2J/path".repeat(5),
    model: "a-model-with-a-long-name",
    agent: { name: "luna", holds: false },
    title: "題".repeat(200),
  };
  for (let columns = 10; columns < 200; columns++) {
    const table = sessionTable([session], { columns, now: 0 });
    assert(table.includes(session.id) && !table.includes("\x1b"));
    for (const line of table.split("\n")) {
      assert(line.replaceAll("題", "..").length <= columns, line);
    }
  }
});
