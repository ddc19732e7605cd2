/** Tidying up, slips of the hand, and finding the next command. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { eventually } from "../lab/wait.ts";
import { agent, events, fakeClaude, sql, starts, up } from "./agents.ts";

async function stopped(lab: Lab, ...names: string[]) {
  fakeClaude(lab);
  for (const name of names) await up(lab, name, ["claude", "--as", name]);
  await lab.ok(["hcom", "stop", ...names]);
}

tmuxTest("a lone word that names an agent is never a prompt", async (lab) => {
  await stopped(lab, "luna", "zimu");
  for (const words of [["fork", "luna", "zimu"], ["ask", "luna", "Zimu"], ["claude", "zimu"]]) {
    assert.match((await lab.run(["hcom", ...words])).stderr, /zimu is an agent's name/);
  }
  assert.match(
    (await lab.run(["hcom", "resume", "luna", "zimu", "zimo"])).stderr,
    /Did you mean zimu/,
  );
  await lab.ok(["hcom", "resume", "luna", "zimu"]);
  assert.deepEqual(
    starts(lab).slice(2).map(({ name, args }) => [name, args.includes("-- ")]).sort(),
    [["luna", false], ["zimu", false]],
  );
});

labTest("rm forgets a name with its mail and history, and touches no session", async (lab) => {
  await stopped(lab, "luna", "nova");
  const first = await agent(lab, "luna");
  await lab.ok(["hcom", "send", "@luna", "--", "only for luna"]);
  await lab.ok(["hcom", "send", "@luna", "@nova", "--", "for both"]);
  await up(lab, "zimu", ["claude", "--as", "zimu"]);
  assert.match(
    (await lab.run(["hcom", "rm", "luna", "zimu"])).stderr,
    /nothing was removed.*`hcom stop zimu`/,
  );
  assert.match(
    (await lab.ok(["hcom", "rm", "luna"])).stdout,
    /^luna: removed, with \d+ events and 2 messages, 2 of them unread/,
  );
  assert.deepEqual([await agent(lab, "luna"), existsSync(first.transcript_path)], [
    undefined,
    true,
  ]);
  assert.deepEqual(sql(lab, "SELECT text FROM messages"), [{ text: "for both" }]);
  assert.deepEqual((await events(lab)).filter(({ instance }) => instance === "luna"), []);
  assert(!lab.read(`${lab.state}/baton.db`).includes("only for luna"));
  const second = await up(lab, "luna", ["resume", first.session_id, "--as", "luna"]);
  assert.deepEqual([second.principal === first.principal, second.unread_count], [false, 0]);
});

labTest("prune takes only the old, and keeps what is still wanted", async (lab) => {
  await stopped(lab, "old", "unread", "resetting", "recent");
  Deno.kill((await up(lab, "lost", ["claude", "--as", "lost"])).pid, "SIGKILL");
  await eventually("its end", () => sql(lab, "SELECT 1 FROM instances").length === 0);
  await lab.ok(["hcom", "send", "@unread", "--", "hello"]);
  const reset = {
    status: "interrupted",
    origin: { principal: (await agent(lab, "resetting")).principal },
  };
  sql(lab, "INSERT INTO records VALUES ('f', 'reset', 's', ?)", JSON.stringify(reset));
  sql(lab, "UPDATE events SET ts = '2020-01-01T00:00:00.000Z' WHERE instance != 'recent'");
  const prune = async (...flags) =>
    (await lab.ok(["hcom", "prune", "--older-than", "30d", ...flags])).stdout;
  const kept =
    /\nunread: kept, as it has unread mail.\nresetting: kept, as it has an unsettled reset.\nlost: kept, as it should be running.\n$/;
  assert.match(await prune("--dry-run"), new RegExp(`^old: would be removed.*${kept.source}`));
  assert(await agent(lab, "old"));
  assert.match(await prune(), new RegExp(`^old: removed.*${kept.source}`));
  assert.deepEqual(sql(lab, "SELECT name FROM principals ORDER BY name").map(({ name }) => name), [
    "lost",
    "recent",
    "resetting",
    "unread",
  ]);
});

labTest("a slip gets the nearest match, and every error ends with a command", async (lab) => {
  await stopped(lab, "luna");
  lab.remove(`${lab.root}/bin/codex`);
  const ERRORS = [
    ["resmue luna", /Did you mean `hcom resume`/],
    ["resume lnua", /Did you mean luna/],
    ["send @lnua -- x", /Did you mean luna/],
    ["list lun", /Did you mean luna/],
    ["restore --dry-rn", /Did you mean --dry-run/],
    ["ask luna", /exactly one prompt/],
    ["ask luna hi --effort vast", /takes one of/],
    ["attach luna", /is not running/],
    ["approve luna once", /No such request is waiting/],
    ["claude --as a-b", /A name has/],
    ["claude --resume x", /could not track/],
    ["codex", /no codex on PATH/],
    ["resume luna --dir nowhere", /is not a folder/],
    ["prune --older-than soon", /a number and a unit/],
    ["send @luna --reply-to 99 -- x", /no message 99/],
    ["last luna", /has not answered/],
  ];
  for (const [words, why] of ERRORS) {
    const { code, stderr } = await lab.run(["hcom", ...words.split(" ")]);
    assert.notEqual(code, 0, words);
    assert.match(stderr, why);
    assert.match(stderr, /(`(hcom|hcn) [^`]+`\.( \[[\w-]+\])?|\nNext: (hcom|hcn) .+)\n$/);
  }
});

tmuxTest("a bare hcom, its help and its events are for people", async (lab) => {
  assert.match(
    (await lab.ok(["hcom"])).stdout,
    /^No agent is running.\n\nNext:\n( {2}hcom .*\n){3}$/,
  );
  const { stdout: help } = await lab.ok(["hcom", "--help"]);
  assert.deepEqual(help.match(/^\w.*:$/gm), [
    "Start:",
    "See:",
    "Talk:",
    "Fresh context:",
    "Stop and tidy:",
    "Example:",
  ]);
  assert.doesNotMatch(help, /^ +(attend|report|tools?|words)\b/m);
  fakeClaude(lab);
  await up(lab, "luna", ["claude", "--as", "luna"]);
  assert.match((await lab.ok(["hcom"])).stdout, /^NAME.*\nluna .*\n\nNext:\n {2}hcom attach luna/);
  await lab.ok(["hcom", "send", "@bigboss", "--from", "ci", "--", "red\x1b[31m"]);
  const pane = await lab.pane();
  await pane.start("hcom", "events");
  await pane.shows(
    /\d\d:\d\d:\d\d +luna +started \(origin launched\)[^]*message sent \(from ci; to bigboss\): red\\u\{1b\}/,
  );
});
