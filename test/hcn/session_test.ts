/** `hcn session`, with the real harnesses. */
import assert from "node:assert/strict";
import { seeded } from "../hcom/agents.ts";
import { labTest, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { codexSession } from "../lab/sessions.ts";
import { HARNESSES, harnessProcess, open } from "./sessions.ts";

const FRAMES = [
  "session",
  "disposition",
  "turn",
  "identity",
  "question",
  "failure",
  "done",
  "closed",
];
const framesOf = (events) => events.map(({ kind }) => kind).filter((kind) => FRAMES.includes(kind));
const asking = (block: unknown) => ({
  say: "Hm.\n```hcn-question\n" + JSON.stringify(block) + "\n```",
});

for (const harness of HARNESSES) {
  labTest(
    `${harness}: one process takes turns, a steer, an interrupt and an answer`,
    async (lab) => {
      const session = await open(lab, harness, "--questions", "ask");
      const { pid } = harnessProcess(lab);
      assert.equal((await session.turn("the word is heron")).cause, "clean");
      assert.deepEqual(framesOf(session.child.events.all), [
        "session",
        "disposition",
        "turn",
        "identity",
        "done",
      ]);
      assert.equal(session.ofKind("identity")[0].sessionId, session.opened.sessionId);
      assert.deepEqual(session.ofKind("turn"), [{
        kind: "turn",
        turnId: `${session.opened.sessionId}:turn-1`,
        id: "in-1",
      }]);

      const waits = lab.model.prompt({ shell: "while [ ! -e go ]; do sleep 0.02; done" });
      session.send(waits);
      await session.child.event("tool");
      const steer = session.send("and the colour is teal");
      await session.child.events.find(({ id }) => id === steer);
      lab.write("go", "");
      await session.child.event("done", 2);
      assert.match(lab.model.requests.all.at(-1).body, /heron[^]*teal/);
      assert.equal(session.ofKind("turn").length, 2);

      const hangs = lab.model.prompt(HANG);
      session.send(hangs);
      session.child.send({ op: "interrupt" });
      session.send("half of \ud83d, straight after");
      assert.equal((await session.child.event("done", 3)).cause, "killed");
      assert.equal((await session.child.event("done", 4)).cause, "clean");
      assert.match(lab.model.requests.all.at(-1).prompt, /half of \ufffd, straight after/);

      const early = session.send("too early", "answer");
      assert.equal(
        (await session.child.events.find(({ id }) => id === early)).reason,
        "no-open-question",
      );
      const question = {
        question: "Which store?",
        options: ["SQLite", "files"],
        recommended: "SQLite",
      };
      const asked = await session.turn(lab.model.prompt(asking(question)));
      assert.deepEqual([asked.cause, asked.escalation], ["awaiting-input", {
        mode: "ask",
        detection: "block",
      }]);
      assert.deepEqual(session.ofKind("question"), [{ kind: "question", ...question }]);
      assert.match(lab.model.requests.all.at(-1).prompt, /hcn-question/);
      assert.equal((await session.turn("files", "answer")).cause, "clean");
      assert.match(lab.model.requests.all.at(-1).prompt, /Which store\?[^]*files/);
      assert.equal((await session.turn(lab.model.prompt({ status: 400 }))).failure.class, "task");
      assert.equal((await session.turn("/clear")).cause, "clean");
      assert.match(lab.model.requests.all.at(-1).body, /heron/);

      assert.equal(harnessProcess(lab).pid, pid);
      const { code, last } = await session.close();
      assert.deepEqual([code, last.kind, last.cause], [0, "closed", "clean"]);
      assert(!lab.model.requests.all.some(({ body }) => body.includes("too early")));
      await lab.noProcessLeft();
    },
  );

  labTest(
    `${harness}: a resumed session is no wider than it was, whatever the config says`,
    async (lab) => {
      const tool = { claude: "Bash", pi: "bash" }[harness];
      const touch = () =>
        lab.model.prompt(
          tool ? { tool, input: { command: "touch made" } } : { shell: "touch made" },
        );
      const first = await open(lab, harness, "--access", "read", "--effort", "low");
      await first.turn(touch());
      await first.close();
      assert.equal(lab.model.requests.all[0].effort, harness === "pi" ? "2048 tokens" : "low");
      const config = `${lab.home}/.codex/config.toml`;
      lab.write(config, `sandbox_mode = "danger-full-access"\n${lab.read(config)}`);
      lab.write(`${lab.home}/.claude/settings.json`, {
        permissions: { defaultMode: "acceptEdits", allow: ["Bash"] },
      });
      const id = first.opened.sessionId;

      for (
        const flags of [["--resume", id], ["--session-id", id.toUpperCase(), "--saved-settings"]]
      ) {
        const again = await open(lab, harness, ...flags);
        assert.deepEqual([again.opened.origin, again.opened.sessionId], ["resumed", id]);
        await again.turn(touch());
        await again.close();
        assert.match(lab.model.requests.all.at(-1).body, /task-1-go/);
        assert.equal(lab.read("made"), null);
      }
      const control = await open(lab, harness);
      await control.turn(touch());
      assert.equal(lab.read("made"), "");
    },
  );

  labTest(
    `${harness}: under seeded races, each input has one disposition, in order`,
    async (lab) => {
      const endings = {
        close: ({ child }) => child.closeStdin(),
        crash: () => Deno.kill(harnessProcess(lab).pid, "SIGKILL"),
        stall: () => Deno.kill(harnessProcess(lab).pid, "SIGSTOP"),
        SIGTERM: ({ child }) => child.child.kill("SIGTERM"),
        stdout: ({ child }) => child.closeStdout(),
      };
      const causes = { close: "clean", crash: "crash", stall: "stall", SIGTERM: "killed" };
      for (const [seed, [name, end]] of Object.entries(endings).entries()) {
        const below = seeded(seed + 1);
        const session = await open(lab, harness, ...name === "stall" ? ["--stall", "2"] : []);
        await session.turn("warm");
        const ids = ["in-1"];
        for (let at = 0; at < 24; at++) {
          if (at === 20 && name !== "close") await end(session);
          ids.push(session.send(`${name}-${at + 2}-words`));
          // The gaps are about as long as a turn, so that prompts meet its start and its end.
          await new Promise((resolve) => setTimeout(resolve, below(harness === "pi" ? 12 : 60)));
        }
        if (name === "close") await end(session);
        const { code, last, events } = await session.child.done;
        await lab.noProcessLeft();
        assert.equal(code, name === "close" ? 0 : 1, name);
        const dispositions = session.ofKind("disposition");
        assert.deepEqual(dispositions.map(({ id }) => id), ids.slice(0, dispositions.length));
        if (name === "stdout") continue;
        assert.deepEqual([last.kind, last.cause], ["closed", causes[name]]);
        const turns = framesOf(events).filter((kind) => kind === "turn" || kind === "done");
        assert.match(turns.join(""), /^(turndone)+$/);
        const heard = lab.model.requests.all.at(-1).body;
        for (const [at, id] of ids.entries().drop(1)) {
          const times = heard.split(`${name}-${id.slice(3)}-words`).length - 1;
          const { reason } = dispositions[at] ?? { reason: "closed" };
          const allowed = name === "close" ? [1] : reason === "closed" ? [0] : [0, 1];
          assert(
            allowed.includes(times),
            `${name}: ${id} (${reason}) reached the model ${times} times`,
          );
        }
      }
    },
  );

  labTest(`${harness}: a run can ask, or be told to assume`, async (lab) => {
    const run = (mode: string, step) =>
      lab.run(["hcn", "run", harness, "--json", "--questions", mode, lab.model.prompt(step)]);
    const block = { question: "Which?", options: ["a"] };
    const [asked, malformed, assumed, plain] = [
      await run("ask", asking(block)),
      await run("ask", asking({ question: "Which?" })),
      await run("assume", asking(block)),
      await run("none", asking(block)),
    ].map(({ code, last }) => [code, last.cause, last.escalation.detection]);
    assert.deepEqual(asked, [0, "awaiting-input", "block"]);
    assert.deepEqual(malformed, [1, "failed", "malformed"]);
    assert.deepEqual([assumed, plain], [[0, "clean", "none"], [0, "clean", "none"]]);
    assert.deepEqual(
      lab.model.turns().map(({ prompt }) => /hcn-question|what you assumed/.exec(prompt)?.[0]),
      [
        "hcn-question",
        "hcn-question",
        "what you assumed",
        undefined,
      ],
    );
  });
}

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
      }]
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
