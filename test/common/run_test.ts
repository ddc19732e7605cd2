/** `hcn run` of each harness. */
import assert from "node:assert/strict";
import { AGENTS } from "../lab/harnesses.ts";
import { labTest } from "../lab/lab.ts";
import { FIRST_PROMPT, SAVED, settingsOf } from "../lab/sessions.ts";

const FLAGS = {
  codex: ["--effort", "high", "--", "-s", "danger-full-access"],
  opencode: ["--model", "first/beta", "--effort", "high"],
  pi: ["--provider", "first", "--model", "beta", "--effort", "high"],
  claude: ["--model", "claude-sonnet-4-6", "--effort", "low", "--", "--allowedTools", "Bash"],
};

for (const harness of AGENTS) {
  const flags = FLAGS[harness];
  const run = ["hcn", "run", harness, "--json"];

  labTest(
    `${harness}: a fresh run streams its events, and resumes by id and as the last`,
    async (lab) => {
      const prompt = lab.model.prompt({ shell: "echo $GREETING-$GONE > made" }, {
        say: "all done",
      });
      const { events, last } = await lab.ok([
        ...run,
        `${FIRST_PROMPT} ${prompt}`,
        "--env",
        "GREETING=a=b",
        "--env",
        "GONE=",
        ...flags,
      ], { env: { GONE: "here" } });
      assert.equal(lab.read("made"), "a=b-\n");
      assert.deepEqual(settingsOf(lab.model.turns()[0]), SAVED[harness]);
      const kinds = events.map(({ kind }) => kind).filter((kind) =>
        !["warning", "usage", "token"].includes(kind)
      );
      assert.deepEqual(kinds, ["identity", "tool", "tool-result", "message", "done"]);
      assert.deepEqual(last, {
        kind: "done",
        exitCode: 0,
        cause: "clean",
        escalation: { mode: "none", detection: "none" },
      });
      assert(events.some(({ kind, outputTokens }) => kind === "usage" && outputTokens > 0));

      const { sessionId } = events[0];
      const resumed = (await lab.ok([...run, "--resume", sessionId, "--prompt", "second"])).json;
      assert.deepEqual([resumed.sessionId, resumed.authority], [
        sessionId,
        harness === "opencode" ? "harness-minted" : "caller-assigned",
      ]);
      const latest =
        (await lab.ok([...run, "--resume-last", "--cwd", lab.cwd, "third"], { cwd: "/" })).json;
      assert.deepEqual([latest.sessionId, latest.resumeLast], [sessionId, true]);
      assert.match(lab.model.turns("third")[0].body, /the earlier conversation[^]*second/);

      const prose = await lab.ok([
        "hcn",
        "run",
        harness,
        lab.model.prompt({ say: "plain \x1b[2Jwords" }),
      ]);
      assert.equal(prose.stdout, "plain \\u{1b}[2Jwords\n");
    },
  );

  labTest(`${harness}: a prompt is data, whatever it starts with`, async (lab) => {
    lab.write(`${lab.home}/.pi/agent/prompts/clear.md`, "a template");
    for (
      const prompt of [
        "--version",
        "-",
        "!touch ran",
        "/clear now",
        "@missing.txt",
        "two\nlines \u2028 é\n",
      ]
    ) {
      await lab.ok([...run, "--prompt-file", "-"], { stdin: prompt });
      assert.equal(lab.model.turns().at(-1).prompt.replace(/^ (?=\/)/, ""), prompt);
    }
    assert.deepEqual([lab.model.turns().length, lab.read("ran")], [6, null]);
  });

  labTest(
    `${harness}: an unknown session never becomes a new one, and a model error is a failure`,
    async (lab) => {
      for (
        const which of [["--resume", crypto.randomUUID()], ["--resume", "a-name"], [
          "--resume-last",
        ]]
      ) {
        const { code, last } = await lab.run([...run, "hi", ...which]);
        assert.deepEqual([code, last.failure.class], [2, "rejected"]);
      }
      assert.equal(lab.model.turns().length, 0);
      const { code, last } = await lab.run([
        ...run,
        lab.model.prompt({ status: 400, say: "the provider's words" }),
      ]);
      assert.deepEqual([code, last.cause, last.failure.class], [1, "failed", "task"]);
      assert.match(last.failure.message, /the provider's words/);
    },
  );
}
