import assert from "node:assert/strict";
import { pinnedVersion } from "../lab/harnesses.ts";
import { type Lab, labTest } from "../lab/lab.ts";
import { claudeSession, sessionFile } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

const CONTEXT = ["hcn", "inspect", "claude", "--context", "--json"];
const count = async (lab: Lab, ...words: string[]) =>
  (await lab.ok([...CONTEXT, ...words])).json.accounting;
const store = async (lab: Lab) =>
  (await lab.ok(["find", lab.home, "-name", "*.jsonl", "-printf", "%p %s %T@\n"])).stdout;

labTest(
  "--context counts with the real Claude, with no turn, file or process left",
  async (lab) => {
    const id = await claudeSession(lab);
    await lab.ok(["claude", "-p", "--resume", id], { stdin: "history ".repeat(20_000) });
    const [files, requests] = [await store(lab), lab.model.requests.all.length];

    const model = ["--model", "claude-sonnet-4-6"];
    const { accounting: fresh, ...rest } =
      (await lab.ok([...CONTEXT, "--mode", "headless-turn", ...model, "hi"])).json;
    const { executable, resume, verifiedAgainst } =
      (await lab.ok(["hcn", "inspect", "claude", "--runtime", "hi"])).json;
    assert.deepEqual(rest, {
      v: 1,
      harness: "claude",
      mode: "headless-turn",
      executable,
      resume,
      verifiedAgainst,
    });
    assert.deepEqual({ ...fresh, totalTokens: fresh.totalTokens > 0 }, {
      status: "available",
      method: "native-context-estimate",
      model: "claude-sonnet-4-6",
      totalTokens: true,
      contextWindowTokens: 200_000,
      inputLimitTokens: 167_000,
    });
    const unbounded = await count(lab, ...model, "--env", "DISABLE_AUTO_COMPACT=1", "hi");
    assert.equal(unbounded.inputLimitTokens, 200_000);

    // As a command, the first word would empty the context.
    const long = lab.write("prompt.txt", `/clear ${"word ".repeat(20_000)}`);
    const [short, longer] = [
      await count(lab, "--resume", id, "hi"),
      await count(lab, "--resume", id, "--prompt-file", long),
    ];
    assert.equal(short.model, "claude-sonnet-4-6");
    assert(longer.totalTokens > short.totalTokens + 10_000, JSON.stringify([short, longer]));
    const huge = lab.write("huge.txt", "word ".repeat(1_600_000));
    const overfull = await count(lab, "--resume", id, "--prompt-file", huge);
    assert(overfull.totalTokens > overfull.contextWindowTokens, JSON.stringify(overfull));

    assert.deepEqual([await store(lab), lab.model.requests.all.length], [files, requests]);
    await lab.noProcessLeft();
  },
);

labTest("--context takes a history to another endpoint only if told to", async (lab) => {
  const id = await claudeSession(lab);
  const file = await sessionFile(lab, id);
  lab.write(file, lab.read(file).replaceAll('"customEndpoint"', '"bedrock"'));
  const moved = ["--resume", id, "hi"];
  const run = await lab.run(["hcn", "run", "claude", "--json", ...moved]);
  const refused = await lab.run([...CONTEXT, ...moved]);
  assert.deepEqual([refused.code, refused.events], [2, run.events]);
  assert.match(refused.json.message, /--accept-endpoint/);
  assert.equal((await count(lab, "--accept-endpoint", ...moved)).status, "available");
});

labTest("--context gives a reason where there is no count, and leaves no process", async (lab) => {
  for (const name of ["codex", "pi"]) {
    const { json } = await lab.ok(["hcn", "inspect", name, "--context", "--json", "hi"]);
    assert.deepEqual([json.accounting.reason, json.executable.version], [
      "unsupported-adapter",
      pinnedVersion(name),
    ]);
  }
  lab.write(`${lab.home}/.claude/settings.json`, {
    hooks: {
      SessionStart: [{ hooks: [{ type: "command", command: "touch waiting; sleep 600" }] }],
    },
  });
  const stopped = lab.spawn([...CONTEXT, "hi"]);
  await eventually("the hook", () => lab.read("waiting") !== null);
  stopped.child.kill();
  assert.equal((await stopped.done).json.accounting.reason, "cancelled");
  assert.equal((await count(lab, "--timeout", "1", "hi")).reason, "timeout");
  await lab.noProcessLeft();

  for (const [version, reason] of [["2.0.0", "unverified-adapter"], ["99.0.0", "native-exit"]]) {
    lab.program("claude", `[ "$1" = --version ] && echo ${version} || { touch started; exit 1; }`);
    assert.equal((await count(lab, "hi")).reason, reason);
    assert.equal(lab.read("started") !== null, reason === "native-exit");
  }
  const errors = { "Not logged in": "auth", "Too many requests": "limit", "No": "protocol" };
  for (const [words, reason] of Object.entries(errors)) {
    const result = JSON.stringify({ type: "result", is_error: true, result: `${words}: private` });
    lab.program("claude", `[ "$1" = --version ] && echo 99.0.0 || { echo '${result}'; cat; }`);
    const { json, stdout, stderr } = await lab.ok([...CONTEXT, "private"]);
    assert.equal(json.accounting.reason, reason);
    assert.doesNotMatch(stdout + stderr, /private/);
  }
  assert.equal((await count(lab, "--env", "PATH=/nowhere", "hi")).reason, "transport");
  assert.equal((await lab.run([...CONTEXT, "hi", "--", "--continue"])).code, 2);
  assert.equal(lab.model.requests.all.length, 0);
});
