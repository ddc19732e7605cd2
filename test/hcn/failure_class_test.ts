import assert from "node:assert/strict";
import { harnessExecutable } from "../lab/harnesses.ts";
import { configurePi } from "../lab/homes.ts";
import { type Lab, labTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { quote } from "../lab/pane.ts";
import { codexSession, verifiedRun } from "../lab/sessions.ts";

const PANIC = "thread 'main' panicked at src/main.rs:429:9: rate limit table is corrupt";

const ordinary = (harness: string) => () => ["hcn", "run", harness, "--json"];
const RUNS = {
  "codex exec": ordinary("codex"),
  "codex app-server": async (lab: Lab) => await verifiedRun(lab, "codex", await codexSession(lab)),
  claude: ordinary("claude"),
  pi: ordinary("pi"),
};

const ANSWERS = [
  [429, "slow down", ["limit", "rate-limit", true]],
  [401, "who are you", ["failed", "auth", true]],
  [500, "line 429 is over quota", ["failed", "unavailable", true]],
  [529, "busy", ["failed", "unavailable", true]],
  [400, "item 429: quota and rate limit are not fields", ["failed", "task", false]],
];

for (const [name, start] of Object.entries(RUNS)) {
  labTest(`${name}: the provider's status decides the class, whatever its text`, async (lab) => {
    const noRetry = { defaultProvider: "first", defaultModel: "alpha", retry: { enabled: false } };
    configurePi(lab, undefined, noRetry);
    for (const [status, say, expected] of ANSWERS) {
      const prompt = lab.model.prompt({ status, say });
      const { last: { cause, failure } } = await lab.run([...await start(lab), prompt]);
      assert.deepEqual([cause, failure.class, failure.retryable], expected, failure.message);
      assert(lab.model.turns(prompt).length > 0);
    }
  });
}

for (const name of ["codex exec", "codex app-server", "claude"]) {
  for (const noise of [PANIC, ""]) {
    const how = noise ? "panics at line 429" : "dies silently";
    labTest(`${name} ${how} in mid-turn, which is not retryable`, async (lab) => {
      const run = await RUNS[name](lab);
      const [harness] = name.split(" ");
      // No real harness panics on request, so a wrapper does once the real one has been killed.
      lab.program(
        harness,
        `exec 3<&0 4>&2 2>/dev/null
        ${quote([harnessExecutable(harness)])} "$@" <&3 &
        echo $! >"$LAB_ROOT/pid"; wait $!
        printf %s ${quote([noise])} >&4; exit 101`,
      );
      const prompt = lab.model.prompt({ shell: "echo acted" }, HANG);
      const running = lab.spawn([...run, prompt]);
      await lab.model.request(prompt, 1);
      Deno.kill(Number(lab.read(`${lab.root}/pid`)), "SIGTERM");
      const { failure } = await running.event("done");
      assert.deepEqual(
        [failure.class, failure.retryable, failure.nativeExitCode, lab.model.turns(prompt).length],
        ["native", false, 101, 1],
      );
      assert(failure.message.includes(noise));
      await running.done;
      await lab.noProcessLeft();
    });
  }
}

labTest("a missing login stays retryable, and the model is not called", async (lab) => {
  lab.remove(`${lab.home}/.pi`);
  delete lab.env.ANTHROPIC_AUTH_TOKEN;
  for (const harness of ["claude", "pi"]) {
    const plain = await lab.run([harness, "-p", "hello"]);
    assert.match(plain.stdout + plain.stderr, /Not logged in|No API key/);
    const { failure } = (await lab.run(["hcn", "run", harness, "--json", "hello"])).last;
    assert.partialDeepStrictEqual(failure, {
      class: "auth",
      authKind: "not-logged-in",
      retryable: true,
    });
  }
  assert.deepEqual(lab.model.requests.all, []);
});

labTest("Codex's refusal of an untrusted folder keeps its class", async (lab) => {
  const run = () =>
    lab.run(["hcn", "run", "codex", "--json", "hi"], { cwd: `${lab.root}/outside` });
  assert.equal((await run()).last.cause, "clean");
  // Baton turns the check off, so only a wrapper that turns it on again meets the refusal.
  lab.program("codex", `exec ${quote([harnessExecutable("codex")])} exec --json -`);
  const { failure } = (await run()).last;
  assert.deepEqual([failure.class, failure.retryable], ["trust-refused", true]);
  assert.equal(lab.model.turns().length, 1);
});
