/** `hcn session` of each harness. */
import assert from "node:assert/strict";
import { asking, harnessProcess, open } from "../hcn/sessions.ts";
import { seeded } from "../hcom/agents.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { labTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";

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

for (const harness of AGENTS) {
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
      // ACP has no way into a running turn.
      const turns = harness === "opencode" ? 3 : 2;
      await session.child.event("done", turns);
      assert.match(lab.model.requests.all.at(-1).body, /heron[^]*teal/);
      assert.equal(session.ofKind("turn").length, turns);

      const hangs = lab.model.prompt(HANG);
      session.send(hangs);
      session.child.send({ op: "interrupt" });
      session.send("half of \ud83d, straight after");
      assert.equal((await session.child.event("done", turns + 1)).cause, "killed");
      assert.equal((await session.child.event("done", turns + 2)).cause, "clean");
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
      const tool = { claude: "Bash", pi: "bash", opencode: "bash" }[harness];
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
        const flags of [["--resume", id], [
          ...harness === "opencode" ? ["--resume", id] : ["--session-id", id.toUpperCase()],
          "--saved-settings",
        ]]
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
        const session = await open(lab, harness, ...name === "stall" ? ["--stall", "4"] : []);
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

  labTest(`${harness}: a run can ask`, async (lab) => {
    const prompt = lab.model.prompt(asking({ question: "Which?", options: ["a"] }));
    const { last } = await lab.ok(["hcn", "run", harness, "--json", "--questions", "ask", prompt]);
    assert.deepEqual([last.cause, last.escalation.detection], ["awaiting-input", "block"]);
    assert.match(lab.model.turns()[0].prompt, /hcn-question/);
  });
}

labTest("a question may be malformed, and a run may be told to assume", async (lab) => {
  const run = (mode: string, step) =>
    lab.run(["hcn", "run", "codex", "--json", "--questions", mode, lab.model.prompt(step)]);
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
