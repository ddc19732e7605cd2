import assert from "node:assert/strict";
import { labTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { eventually } from "../lab/wait.ts";

const FLAGS = {
  codex: ["--effort", "high", "--", "-s", "danger-full-access"],
  pi: ["--provider", "first", "--model", "beta", "--effort", "high"],
  claude: ["--model", "claude-sonnet-4-6", "--effort", "low", "--", "--allowedTools", "Bash"],
};

const DETACH =
  "perl -MPOSIX -e 'fork and exit; setsid; exec qw(sleep 600)' </dev/null >/dev/null 2>&1";

for (
  const [harness, how] of [["codex", "timeout"], ["pi", "SIGINT"], ["claude", "SIGTERM"], [
    "pi",
    "closed stdout",
  ]]
) {
  labTest(
    `${harness}: ${how} ends the child and a descendant that called setsid, before done`,
    async (lab) => {
      const gate = Promise.withResolvers();
      const prompt = lab.model.prompt(
        { shell: DETACH },
        { after: gate.promise, shell: "true" },
        HANG,
      );
      const running = lab.spawn([
        "hcn",
        "run",
        harness,
        "--json",
        prompt,
        "--timeout",
        how === "timeout" ? "8" : "0",
        ...FLAGS[harness],
      ]);
      await lab.model.request(prompt, 1);
      await eventually(
        "the detached process",
        () => lab.processes().some(({ command }) => command === "sleep 600"),
      );
      if (how === "closed stdout") {
        await running.closeStdout().then(gate.resolve);
      } else {
        if (how !== "timeout") running.child.kill(how);
        const { cause, failure } = await running.event("done");
        await lab.noProcessLeft(/^(?!.*hcn\.ts)/);
        assert.deepEqual([cause, failure.class], [
          "killed",
          how === "timeout" ? "timeout" : "task",
        ]);
      }
      assert.equal((await running.done).code, 1);
      await lab.noProcessLeft();
    },
  );
}

labTest(
  "a child that ignores SIGTERM is killed, with a descendant that dropped its environment",
  async (lab) => {
    lab.program("codex", `trap '' TERM; env -i LAB_ROOT="$LAB_ROOT" sleep 600 & wait`);
    assert.equal(
      (await lab.run(["hcn", "run", "codex", "--json", "hi", "--timeout", "1"])).last.failure.class,
      "timeout",
    );
    await lab.noProcessLeft();
  },
);

labTest(
  "after a normal exit a survivor is reported and left, even if it holds stdout",
  async (lab) => {
    lab.program(
      "codex",
      `sleep 600 & echo '{"type":"item.completed","item":{"type":"agent_message","text":"x"}}'; echo '{"type":"turn.completed"}'`,
    );
    const { events } = await lab.ok(["hcn", "run", "codex", "--json", "hi"]);
    assert.match(events.at(-2).message, new RegExp(`still running: ${lab.processes()[0].pid}\\.`));
  },
);

labTest("each way that a child can fail has its cause, class and exit code", async (lab) => {
  const cases = [
    ["echo boom >&2; exit 3", {
      cause: "crash",
      exitCode: null,
      class: "native",
      nativeExitCode: 3,
    }],
    ["exit 3", { cause: "crash", exitCode: null, class: "native", nativeExitCode: 3 }],
    ["exit 0", { cause: "failed", exitCode: 0, class: "task", nativeExitCode: undefined }],
    ["echo 'usage limit reached' >&2; exit 1", {
      cause: "crash",
      exitCode: null,
      class: "native",
      nativeExitCode: 1,
    }],
    ["kill -9 $$", { cause: "killed", exitCode: null, class: "task", nativeExitCode: undefined }],
    [undefined, { cause: "failed", exitCode: 127, class: "transport", nativeExitCode: undefined }],
  ];
  for (const [script, expected] of cases) {
    if (script) lab.program("codex", script);
    const { code, last: { cause, exitCode, failure } } = await lab.run([
      "hcn",
      "run",
      "codex",
      "--json",
      "hi",
      ...(script ? [] : ["--env", "PATH=/none"]),
    ]);
    assert.deepEqual({
      cause,
      exitCode,
      class: failure.class,
      nativeExitCode: failure.nativeExitCode,
    }, expected);
    assert.equal(code, 1);
  }
});

labTest(
  "a bad command line is refused by name, without the prompt, and starts nothing",
  async (lab) => {
    for (const name of ["codex", "pi"]) lab.program(name, "touch ran");
    const utf16 = lab.write("utf16.txt", Buffer.from("\ufeffsecret", "utf16le"));
    const large = lab.write("large.txt", "x".repeat(16 * 1024 * 1024 + 1));
    const cases = [
      [["codex", "secret", "--tools", "x"], "unsupported-option", /--tools/],
      [["codex", "secret", "--no-skills"], "unsupported-option", /--no-skills/],
      [["codex", "secret", "--provider", "p"], "unsupported-option", /--provider/],
      [["codex", "secret", "--bogus"], "invalid-option-value", /--bogus/],
      [
        ["codex", "secret", "--questions", "often"],
        "invalid-option-value",
        /--questions takes none/,
      ],
      [["codex", "secret", "--timeout", "1.5"], "invalid-option-value", /whole number/],
      [["codex", "secret", "--prompt", "secret"], "invalid-option-value", /exactly one prompt/],
      [["codex", "secret", "--cwd", "/no/such"], "invalid-option-value", /not a folder/],
      [["codex", "secret", "--"], "invalid-option-value", /Nothing follows/],
      [["codex", " "], "invalid-option-value", /empty/],
      [["codex", "--prompt-file", utf16], "invalid-option-value", /UTF-8/],
      [["codex", "--prompt-file", large], "invalid-option-value", /16 MiB/],
      [["codex", "- secret"], "prompt-flag-injection", /--prompt/],
      [["codex", "secret", "--env", "1=secret"], "invalid-env", /NAME=VALUE/],
      [
        ["codex", "secret", "--resume", "a", "--session-id", "a"],
        "mutually-exclusive-options",
        /not both/,
      ],
      [
        ["codex", "secret", "--resume", "a", "--resume-last"],
        "mutually-exclusive-options",
        /not both/,
      ],
      [["pi", "secret", "--effort", "ultra"], "unknown-effort", /off, minimal/],
      [["muse", "secret"], "unsupported-harness", /codex, claude, pi/],
    ];
    for (const [args, issue, cause] of cases) {
      const { code, events: [failure, done], stdout, stderr } = await lab.run([
        "hcn",
        "run",
        "--json",
        ...args,
      ]);
      const { kind: _, ...fields } = failure;
      assert.deepEqual([code, failure.issue, done], [2, issue, {
        kind: "done",
        exitCode: null,
        cause: "failed",
        failure: fields,
      }], args.join(" "));
      assert.match(stderr, cause);
      assert.doesNotMatch(stdout + stderr, /secret/);
    }
    assert.deepEqual([(await lab.run(["hcn", "run", "codex"])).stdout, lab.read("ran")], [
      "",
      null,
    ]);
  },
);

labTest("a prompt file with a BOM and CRLF is the same prompt", async (lab) => {
  await lab.ok([
    "hcn",
    "run",
    "codex",
    "--prompt-file",
    lab.write("p.txt", "\ufeffone\r\ntwo é\r\n"),
    "--questions",
    "none",
  ]);
  assert.equal(lab.model.turns()[0].prompt, "one\ntwo é\n");
});

labTest(
  "a long prompt that the harness quotes on stderr is kept out of the failure",
  async (lab) => {
    lab.program("codex", "printf 'bad input: ' >&2; cat >&2; exit 1");
    const { last } = await lab.run(["hcn", "run", "codex", "--json", "a secret ".repeat(2000)]);
    assert.equal(last.failure.message, "bad input: [prompt]");
  },
);
