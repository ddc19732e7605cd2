/** Mail and prompts for real, running harnesses. The model server's log is the evidence. */
import assert from "node:assert/strict";
import { openPane } from "../../lib/terminal/open.ts";
import { agent, sql } from "../hcom/agents.ts";
import { tmuxTest } from "../lab/lab.ts";
import { openUi } from "../lab/probe.ts";
import { eventually } from "../lab/wait.ts";
import { Foreman, OPENING } from "../reset/foreman.ts";
import { arrivesOnce, copies, launch, needsPerson, send } from "./team.ts";

tmuxTest("a Codex thread with a draft and no turn gets its mail after that draft", async (lab) => {
  const pane = await launch(lab, "codex", "luna");
  await pane.paste("half-a-thought");
  await pane.shows("half-a-thought");
  await send(lab, "luna", "a-letter");
  assert.match(await needsPerson(lab, "luna"), /has had no turn/);
  await pane.keys("Enter");
  assert.match((await arrivesOnce(lab, "luna", "a-letter")).body, /"half-a-thought".*a-letter/);
});

tmuxTest(
  "what a stopped Codex had in its queue is taken back, and arrives after the resume",
  async (lab) => {
    const pane = await launch(lab, "codex", "luna");
    await lab.ok(["hcom", "ask", "luna", "hello"]);
    await pane.paste("half-a-thought");
    await pane.shows("half-a-thought");
    const { pid } = await agent(lab, "luna");
    const launcher = JSON.parse(sql(lab, "SELECT launcher FROM instances")[0].launcher).pid;
    await send(lab, "luna", "a-letter");
    await eventually(
      "the entry",
      async () => (await lab.run(["sh", "-c", "grep -qa a-letter ~/.codex/queue*"])).code === 0,
    );
    for (const victim of [launcher, pid]) {
      Deno.kill(victim, "SIGKILL");
    }
    const hadArrived = copies(lab, "a-letter");
    await eventually("the end", async () => (await agent(lab, "luna")).status === "inactive");
    await lab.ok(["hcom", "ask", "luna", "with-no-ui"]);
    assert.equal(copies(lab, "a-letter"), hadArrived);
    await openUi(lab, "codex", ["hcom", "resume", "luna"]);
    await arrivesOnce(lab, "luna", "a-letter");
  },
);

tmuxTest("mail waits for a reset, and a continuation in a message is only text", async (lab) => {
  const command = [
    "hcom",
    "claude",
    "--as",
    "luna",
    "--permission-mode",
    "manual",
    "--allowedTools=Bash",
  ];
  const foreman = await Foreman.start(lab, "claude", { command });
  const { promise: after, resolve } = Promise.withResolvers();
  const { stow } = await foreman.reset({ after });
  await send(lab, "luna", "a-letter");
  await eventually(
    "the hold",
    () => sql(lab, "SELECT 1 FROM instances WHERE obstacle = 'reset'")[0],
  );
  resolve(0);
  const { body } = await arrivesOnce(lab, "luna", "a-letter");
  assert.match(body, new RegExp(`${OPENING}.*a-letter`));
  const before = await foreman.settled(stow);
  assert.equal(before.status, "delivered");

  // The gate would block this if it took it for a continuation, as that has been used.
  const { input } = JSON.parse(
    sql(lab, "SELECT record FROM records WHERE kind = 'reset'")[0].record,
  );
  await send(lab, "luna", `${input}\nreplayed-letter`);
  await arrivesOnce(lab, "luna", "replayed-letter");
  assert.deepEqual(await foreman.status(stow), before);
});

tmuxTest("a hook that refuses one message refuses no other", async (lab) => {
  const hooks = {
    UserPromptSubmit: [{ hooks: [{ type: "command", command: "! grep -q forbidden || exit 2" }] }],
  };
  lab.write(`${lab.home}/.claude/settings.json`, { hooks });
  await launch(lab, "claude", "luna");
  await lab.ok(["hcom", "stop", "luna"]);
  for (const text of ["forbidden", "a-letter"]) await send(lab, "luna", text);
  await openUi(lab, "claude", ["hcom", "resume", "luna"]);
  await arrivesOnce(lab, "luna", "a-letter");
  const [{ text, state }] = (await lab.ok(["hcom", "mail", "--json"])).json;
  assert.deepEqual([text, state, copies(lab, "> forbidden")], ["forbidden", "refused", 0]);
});

tmuxTest("a paste is not made once a key has come since the look", async (lab) => {
  const pane = await launch(lab, "codex", "luna");
  const socket = (await lab.tmux("display", "-p", "#{socket_path}")).trim();
  const terminal = openPane({ terminal: "tmux", socket, id: pane.id });
  const { stamp } = await eventually("a pane at rest", async () => {
    const view = await terminal.look();
    return !view.isInUse && view;
  });
  // The person's own client, which runs in the lab's second server.
  await lab.tmux("-L", "screen", "send-keys", "Z");
  await pane.shows("› Z");
  assert.equal((await terminal.look()).isInUse, true);
  assert.equal(await terminal.submitIfUntouched("a-letter", stamp), false);
  assert.deepEqual([await lab.tmux("list-buffers"), (await pane.screen()).includes("a-letter")], [
    "",
    false,
  ]);
}, { attached: true });
