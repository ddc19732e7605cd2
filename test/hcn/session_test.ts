/** `hcn session`, with the real harnesses. */
import assert from "node:assert/strict";
import { labTest, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { codexSession } from "../lab/sessions.ts";
import { asking, open } from "./sessions.ts";

labTest("each bad line gets its error, and the session goes on", async (lab) => {
  const session = await open(lab, "pi");
  const line = (fields) =>
    JSON.stringify({ op: "send", id: "a", text: "private words", ...fields });
  const bad = [
    "{private",
    "[]",
    line({ op: "shout" }),
    line({ id: "" }),
    line({ text: " " }),
    line({ text: "x".repeat(33 << 20) }),
  ];
  await session.child.write(`${bad.join("\n")}\n\r\n`);
  await session.child.write(Uint8Array.of(0xff, 10));
  await session.child.write(
    `\ufeff${line({ id: "good" })}\r\n{"op":"close"}\n${line({ id: "late" })}`,
  );
  session.child.closeStdin();
  const { code, stdout } = await session.child.done;
  assert.deepEqual(
    session.ofKind("error").map(({ message }) =>
      /^Line (\d+).*(JSON|"op"|"id"|"text" |32 MiB)/.exec(message).slice(1).join()
    ),
    [
      "1,JSON",
      "2,JSON",
      '3,"op"',
      '4,"id"',
      '5,"text" ',
      "6,32 MiB",
      "8,JSON",
    ],
  );
  assert.deepEqual(session.ofKind("disposition").map(({ id, reason }) => [id, reason]), [[
    "good",
    undefined,
  ], ["late", "closed"]]);
  assert.deepEqual([code, lab.model.turns().length, stdout.includes("private")], [0, 1, false]);
});

labTest("a refusal, or a harness that cannot start, gives a failure and closed", async (lab) => {
  const id = await codexSession(lab);
  const holder = await open(lab, "codex", "--resume", id);
  for (
    const [words, code, issue] of [
      [["grok"], 2, "no-session-mode"],
      [["codex", "--resume", crypto.randomUUID()], 2, "invalid-option-value"],
      [["codex", "--resume", id], 2, "invalid-option-value"],
      [["codex", "--resume", id, "--session-id", id], 2, "mutually-exclusive-options"],
      [["claude", "--resume-last"], 2, "unsupported-option"],
      [["claude", "--", "--bare"], 2, "unsupported-option"],
      [["claude", "--stall", "soon"], 2, "invalid-option-value"],
      [["pi", "--env", "PATH=/nowhere"], 1, undefined],
    ]
  ) {
    const { events, last, code: exit } = await lab.run(["hcn", "session", "--json", ...words]);
    assert.deepEqual(
      [exit, events.map(({ kind }) => kind), last.exitCode, last.cause, last.failure.issue],
      [code, ["failure", "closed"], null, "failed", issue],
      words.join(" "),
    );
  }
  assert.equal((await holder.close()).code, 0);
});

labTest(
  "a caller names a new session, and a turn that Claude begins by itself is framed",
  async (lab) => {
    const id = crypto.randomUUID();
    lab.write(`${lab.home}/.claude/settings.json`, { permissions: { allow: ["Bash"] } });
    const session = await open(lab, "claude", "--session-id", id);
    const input = { command: "while [ ! -e go ]; do sleep 0.02; done", run_in_background: true };
    await session.turn(lab.model.prompt({ tool: "Bash", input }));
    assert.deepEqual([session.opened.origin, session.ofKind("identity")[0].sessionId], [
      "fresh",
      id,
    ]);
    lab.write("go", "");
    await session.child.event("done", 2);
    assert.deepEqual(session.ofKind("turn").map((turn) => turn.id), ["in-1", undefined]);
  },
);

tmuxTest("without --json it is a prompt loop, in which Ctrl-C stops only the turn", async (lab) => {
  const pane = await lab.pane();
  await pane.start("hcn", "session", "codex", "--questions", "ask");
  await pane.shows(/^> *$/m);
  const hangs = lab.model.prompt(HANG);
  await pane.keys(hangs, "Enter");
  await lab.model.request(hangs);
  await pane.keys("C-c");
  await pane.shows(/interrupted[^]*^> *$/m);
  await pane.keys(
    lab.model.prompt(asking({ question: "Which?", options: ["red", "teal"] })),
    "Enter",
  );
  await pane.shows(/2\. teal[^]*^> *$/m);
  await pane.keys("2", "Enter");
  await lab.model.request("The answer: teal");
  await pane.keys("-l", "x".repeat(5000));
  await pane.keys("Enter");
  await pane.shows("was not sent");
  await pane.keys("C-d");
  assert.equal(await pane.exitCode(), 0);

  const stdin = `${lab.model.prompt({ say: "one" })}\r\n\n${lab.model.prompt({ say: "two" })}`;
  assert.equal((await lab.ok(["hcn", "session", "pi"], { stdin })).stdout, "one\ntwo\n");
});

labTest("portable flags hold in a session, also over what a resumed one had", async (lab) => {
  const outside = `${lab.root}/outside/made`;
  const writesOutside = async (...flags: string[]) => {
    lab.remove(outside);
    const session = await open(lab, "codex", ...flags);
    await session.turn(lab.model.prompt({ shell: `touch ${outside}` }));
    await session.close();
    return [lab.read(outside) !== null, session.opened.sessionId];
  };
  const [wrote, id] = await writesOutside("--autonomy", "--system-prompt", "Be a heron.");
  assert.deepEqual([wrote, lab.model.turns()[0].body.includes("Be a heron.")], [true, true]);
  assert.deepEqual(await writesOutside("--resume", id, "--no-autonomy"), [false, id]);
  assert.deepEqual(await writesOutside("--resume", id), [false, id]);

  for (const harness of ["claude", "pi"]) {
    await (await open(lab, harness, "--tools", "read")).turn("look");
    const names = lab.model.requests.all.at(-1).tools.map(({ name }) => name.toLowerCase());
    assert.deepEqual(names.filter((name) => name !== "deferredtoolplaceholder"), ["read"]);
  }
});

labTest(
  "Claude gets no prompt with an agent that it lacks, or with settings that undo --access write",
  async (lab) => {
    const { opened } = await open(lab, "claude", "--agent", "reviwer");
    assert.match(opened.failure.message, /no agent reviwer/);
    for (
      const permissions of [{ allow: ["Write"] }, { allow: ["Edit(~/**)"] }, {
        additionalDirectories: ["../outside"],
      }, { allow: [`Edit(/${lab.cwd}/../outside/**)`] }]
    ) {
      lab.write(".claude/settings.local.json", { permissions });
      assert.match(
        (await open(lab, "claude", "--access", "write")).opened.failure.message,
        /local settings/,
      );
    }
    assert.deepEqual(lab.model.requests.all, []);
    const planning = await lab.run([
      "hcn",
      "run",
      "claude",
      "--json",
      lab.model.prompt({ shell: "touch a" }, { say: "an answer" }),
      "--",
      "--permission-mode=plan",
    ]);
    assert.match(planning.last.failure.message, /^Claude could not check/);
  },
);
