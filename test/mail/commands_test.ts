/** Mail as scripts use it, and the commands around it. No model is involved. */
import assert from "node:assert/strict";
import { receiptFolder } from "../../lib/agent/folders.ts";
import { Mailbox } from "../../lib/mail/mailbox.ts";
import { readReceipt, readWholeReceipt } from "../../lib/mail/receipts.ts";
import { Store } from "../../lib/system/store.ts";
import { agent, events, fakeClaude, running, sql, starts, up } from "../hcom/agents.ts";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { eventually } from "../lab/wait.ts";

/** A shell script that has joined under this name, and stays. */
async function script(lab: Lab, name: string, ...flags: string[]) {
  const shell = lab.spawn([
    "sh",
    "-c",
    `hcom start --as ${name} --json "$@"; read _`,
    "sh",
    ...flags,
  ]);
  await shell.events.find(() => true);
  return shell;
}
const heard = async (lab: Lab, name: string) =>
  (await lab.ok(["hcom", "listen", "0", "--json", "--name", name])).events;
const texts = async (lab: Lab, name: string) => (await heard(lab, name)).map(({ text }) => text);
const send = async (lab: Lab, ...words: string[]) =>
  (await lab.ok(["hcom", "send", "--json", ...words])).json;

labTest(
  "send reaches names, tags, threads and everyone, with its text from anywhere",
  async (lab) => {
    await script(lab, "luna", "--tag", "api");
    await script(lab, "nova", "--tag", "api");
    await script(lab, "zimu");
    const names = async (...words) =>
      (await send(lab, ...words)).recipients.map(({ name }) => name).sort();
    assert.deepEqual(await names("--", "to", "all"), ["luna", "nova", "zimu"]);
    assert.deepEqual(await names("@API-", "@api-luna", "--", "to the tag"), ["luna", "nova"]);
    await send(lab, "@zimu", "--file", lab.write("note.txt", "\ufeffone\r\ntwo\r\n"));
    await send(lab, "@Zimu", "--base64", btoa("three"));
    await lab.ok(["hcom", "send", "@zimu"], { stdin: "-four\n" });
    assert.deepEqual(await texts(lab, "zimu"), ["to all", "one\ntwo", "three", "-four"]);
    assert.deepEqual(await texts(lab, "zimu"), []);

    const { id } = await send(
      lab,
      "@luna",
      "--name",
      "zimu",
      "--intent",
      "request",
      "--thread",
      "plan",
      "--",
      "why?",
    );
    assert.deepEqual((await heard(lab, "luna")).at(-1), {
      id,
      from: "zimu",
      sender_kind: "person",
      text: "why?",
      intent: "request",
      reply_to: null,
      thread: "plan",
    });
    await lab.ok([
      "hcom",
      "--name",
      "luna",
      "send",
      "--reply-to",
      `${id}`,
      "--intent",
      "ack",
      "--",
      "so",
    ]);
    assert.deepEqual(await names("--thread", "plan", "--from", "ci", "--", "more"), [
      "luna",
      "zimu",
    ]);
    assert.deepEqual((await heard(lab, "zimu")).map(({ from, thread }) => [from, thread]), [[
      "luna",
      "plan",
    ], ["ci", "plan"]]);

    const listening = lab.spawn(["sh", "-c", "hcom start --as kiri && hcom listen --json"]);
    await eventually("kiri", () => agent(lab, "kiri"));
    await send(lab, "-b", "@kiri", "--", "wake up");
    const { last, code } = await listening.done;
    assert.deepEqual([code, last.from, last.text], [0, "bigboss", "wake up"]);
  },
);

labTest("a bad message is refused quickly, and nothing is stored", async (lab) => {
  await script(lab, "luna");
  const refusals = [
    [["@luna", "@lnua", "--", "x"], /No agent is named lnua/],
    [["@web-", "--", "x"], /No agent has the tag web/],
    [["--go", "--", "@luna only for you"], /Put @luna before the --/],
    [["luna", "hello"], /Write each recipient as @NAME/],
    [["@luna", "--", " "], /empty/],
    [["@luna", "--intent", "ack", "--", "x"], /--reply-to/],
    [["@luna", "--reply-to", "999", "--", "x"], /no message 999/],
    [["@luna", "--from", "x]\n[hcom", "--", "x"], /1 to 64 letters/],
    [["@luna", "--file", "gone.txt"], /cannot be read/],
    [["@luna", "--file", "/dev/zero"], /larger than 1 MiB|device/],
    [["@luna", "--file", lab.write("big.txt", "x".repeat(1_000_001))], /at most 1 MB/],
    [["@luna", "--base64", "!"], /base 64/],
  ];
  for (const [words, why] of refusals) {
    const { code, stderr } = await lab.run(["hcom", "send", ...words]);
    assert.notEqual(code, 0);
    assert.match(stderr, why);
  }
  assert.deepEqual(sql(lab, "SELECT id FROM messages"), []);

  const { id } = await send(lab, "@luna", "--", "x");
  sql(
    lab,
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 999)
    INSERT INTO mail (message, principal, state) SELECT -i, principal, state FROM n, mail`,
  );
  assert.match(
    (await lab.run(["hcom", "send", "@luna", "--", "y"])).stderr,
    /1000 unread.*mailbox-full/,
  );
  await lab.ok(["hcom", "mail", "luna", "--drop", "--id", `${id}`]);
  await send(lab, "@luna", "--", "y");
  assert.deepEqual(await texts(lab, "luna"), ["y"]);
});

labTest("mail is for a principal, and its text is erased after a week", async (lab) => {
  const first = await script(lab, "luna");
  await send(lab, "@luna", "--", "read");
  await heard(lab, "luna");
  await send(lab, "@luna", "--", "for the first luna");
  first.closeStdin();
  await first.done;
  await script(lab, "luna");
  assert.deepEqual([await texts(lab, "luna"), (await agent(lab, "luna")).unread_count], [[], 0]);
  sql(lab, "UPDATE messages SET sentAt = sentAt - 8 * 86400000");
  await send(lab, "@luna", "--", "new");
  assert.deepEqual(sql(lab, "SELECT text FROM messages").map(({ text }) => text), [
    "for the first luna",
    "new",
  ]);
});

labTest("events takes the original's filters, and waits for a match", async (lab) => {
  fakeClaude(lab);
  await up(lab, "luna", ["claude", "--as", "luna"]);
  await script(lab, "nova");
  const wait = (...words) => lab.run(["hcom", "events", "--wait", ...words]);
  assert.equal((await wait("5", "--idle", "luna")).json.data.status, "listening");
  const late = await wait("0.2", "--from", "ci");
  assert.deepEqual([late.code, late.json], [1, { timed_out: true }]);
  const waiting = wait("--from", "ci", "--from", "cd", "--thread", "build");
  await send(lab, "@bigboss", "--from", "ci", "--", "another thread");
  await send(lab, "@nova", "--from", "cd", "--thread", "build", "--", "green");
  const { type, data } = (await waiting).json;
  assert.deepEqual([type, data.from, data.text, data.to], ["message", "cd", "green", ["nova"]]);
  assert.deepEqual((await wait("5", "--name", "nova", "--type", "reset")).code, 0);

  const count = async (...filter) => (await events(lab, ...filter)).length;
  assert.deepEqual([
    await count("--type", "status", "--status", "listening"),
    await count("--action", "started", "--agent", "luna", "--agent", "nova"),
    await count("--mention", "nova"),
    await count("--sql", "msg_text LIKE '%thread' -- a comment"),
    await count("--after", "2999-01-01"),
  ], [1, 2, 1, 1, 0]);
  for (const bad of ["nonsense(", "1); DELETE FROM events; --"]) {
    assert.equal((await lab.run(["hcom", "events", "--sql", bad])).code, 2);
    assert.equal(await count("--type", "message"), 2);
  }
  assert.equal((await wait("--sql", "no_such_column")).code, 2);
});

labTest("wait has an exit code for each way that it ends", async (lab) => {
  fakeClaude(lab);
  const report = async (name, activity) => {
    const { process_id, session_id: id } = await agent(lab, name);
    lab.write(`${lab.state}/run/${process_id.slice(0, 8)}/reports/latest.json`, {
      session: { id },
      activity,
    });
    await running(lab, name, (now) => now.activity === activity.state);
  };
  const code = async (...words) => (await lab.run(["hcom", "wait", ...words])).code;
  for (const name of ["luna", "nova"]) await up(lab, name, ["claude", "--as", name]);
  await report("nova", { state: "working" });
  assert.deepEqual([
    await code("luna"),
    await code("luna", "nova", "--any"),
    await code("luna", "nova", "--timeout", "0.1"),
  ], [0, 0, 5]);
  const both = code("luna", "nova");
  await report("nova", { state: "waiting", waitingFor: "Bash" });
  assert.equal(await both, 3);
  await report("nova", { state: "working" });
  const ending = code("nova");
  await lab.ok(["hcom", "stop", "nova"]);
  assert.equal(await ending, 4);
  await script(lab, "zimu");
  assert.deepEqual([
    await code("zimu"),
    await code("nobody"),
    await code("luna", "--timeout", "soon"),
  ], [1, 1, 2]);
});

tmuxTest(
  "hcom 3 launches three windows, and attach goes to one from outside and inside tmux",
  async (lab) => {
    fakeClaude(lab);
    const pane = await lab.pane();
    await pane.start("hcom", "3", "claude", "--tag", "api");
    assert.equal(await pane.exitCode(), 0);
    const agents = (await lab.ok(["hcom", "list", "--json"])).json;
    assert.deepEqual([starts(lab).length, new Set(agents.map(({ pane }) => pane)).size], [3, 3]);
    const shown = (wanted) =>
      eventually(
        wanted,
        async () => await lab.tmux("list-clients", "-F", "#{pane_id}") === `${wanted}\n`,
      );
    // This terminal is a pane of another server.
    await lab.tmux("-L", "outer", "new-session", "-d", "hcom", "attach", agents[0].name);
    await shown(agents[0].pane);
    await pane.start("hcom", "attach", agents[1].name);
    await shown(agents[1].pane);

    assert.match((await lab.run(["hcom", "attach", agents[2].name])).stderr, /needs a terminal/);
    await lab.ok(["hcom", "stop", agents[2].name]);
    assert.match((await lab.run(["hcom", "attach", agents[2].name])).stderr, /`hcom resume \w+`/);
    assert.match(
      (await lab.run(["hcom", "2", "claude", "--as", "luna"])).stderr,
      /name of its own/,
    );
  },
);

labTest(
  "a release that comes after a listener took the mail does not bring it back",
  async (lab) => {
    await script(lab, "luna");
    await send(lab, "@luna", "--", "once");
    using store = new Store(lab.env);
    const box = new Mailbox(store, (await agent(lab, "luna")).principal);
    const read = box.inState(["waiting"]);
    assert.deepEqual(await texts(lab, "luna"), ["once"]);
    box.release(read);
    assert.deepEqual(await texts(lab, "luna"), []);
  },
);

labTest(
  "a receipt that is still being written is not acted on, and never means no",
  async (lab) => {
    await script(lab, "luna");
    using store = new Store(lab.env);
    const box = new Mailbox(store, (await agent(lab, "luna")).principal);
    const both = () => [readWholeReceipt(box, "ticket"), readReceipt(box, "ticket")];
    const path = lab.write(`${receiptFolder(store, box.principal)}/ticket`, "");
    assert.deepEqual(both(), [undefined, "entering"]);
    lab.write(path, "returned");
    assert.deepEqual(both(), ["returned", "returned"]);
  },
);
