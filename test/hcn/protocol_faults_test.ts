import assert from "node:assert/strict";
import { Connection } from "../../lib/turn/connection.ts";
import { planTurn } from "../../lib/turn/plan.ts";
import { fakeProgram } from "../lab/faults.ts";
import { type Lab, labTest } from "../lab/lab.ts";
import { codexSession, inspect } from "../lab/sessions.ts";

/** Runs in this process, so that the 30-second deadlines can be made short. */
async function withFakeServer(lab: Lab) {
  const resume = await codexSession(lab);
  const { fingerprint } = await inspect(lab, "codex", resume);
  fakeProgram(lab, "codex", "app_server.ts");
  return async (script) => {
    lab.remove(`${lab.root}/received`);
    const plan = await planTurn({
      harness: "codex",
      prompt: "hi",
      cwd: lab.cwd,
      resume,
      fingerprint,
      env: { ...lab.env, CODEX_HOME: "" },
    }, true);
    plan.invocation.env = { ...lab.env, FAKE: JSON.stringify(script) };
    if (script.fault === "hang" || script.turn?.includes("hang")) {
      Object.assign(plan.rules, { stepMs: 3000, inactivityMs: 300 });
    }
    const done = (await Array.fromAsync(new Connection(plan).events)).at(-1);
    await lab.noProcessLeft(done.failure ? /./ : /app_server/);
    return { ...done, prompted: lab.read(`${lab.root}/received`).includes("turn/start") };
  };
}

const REASONS = {
  crash: "native-process-ended",
  hang: "native-protocol-timeout",
  garbage: "native-protocol-failed",
  "wrong id": "native-protocol-failed",
  "no result": "native-protocol-failed",
  error: "native-protocol-failed",
};

for (
  const [at, phase, prompt] of [
    ["initialize", "initialize", "not-submitted"],
    ["thread/goal/get", "resume", "not-submitted"],
    ["thread/resume", "resume", "not-submitted"],
    ["turn/start", "turn-start", "submission-unknown"],
  ]
) {
  labTest(
    `a crash, a hang and a malformed reply at ${at} each give the right evidence`,
    async (lab) => {
      const run = await withFakeServer(lab);
      for (const [fault, reason] of Object.entries(REASONS)) {
        const { failure, prompted } = await run({ at, fault });
        assert.deepEqual([failure.nativeApproval, prompted], [{
          phase,
          process: "started",
          prompt,
          reason,
        }, at === "turn/start"]);
        if (fault === "error") assert.match(failure.message, /the native words/);
      }
    },
  );
}

labTest(
  "a fault in a running turn leaves the prompt acknowledged, and a line may have 64 MiB",
  async (lab) => {
    const run = await withFakeServer(lab);
    const limit = 64 * 1024 * 1024;
    for (
      const [step, reason] of [["crash", REASONS.crash], ["hang", "inactivity"], [
        "garbage",
        REASONS.garbage,
      ], [limit + 1, REASONS.garbage]]
    ) {
      assert.deepEqual((await run({ turn: [step] })).failure.nativeApproval, {
        phase: "running",
        process: "started",
        prompt: "acknowledged",
        reason,
      });
    }
    assert.equal((await run({ turn: [limit, "complete"] })).cause, "clean");
  },
);

labTest("a resume reply that differs in any one setting sends no prompt", async (lab) => {
  const run = await withFakeServer(lab);
  const differences = [
    { thread: { id: crypto.randomUUID() } },
    { cwd: "/" },
    { model: "other" },
    { modelProvider: "other" },
    { reasoningEffort: null },
    { approvalPolicy: "never" },
    { approvalsReviewer: "auto_review" },
    { sandbox: { type: "dangerFullAccess" } },
    { sandbox: { type: "readOnly", networkAccess: true } },
    { activePermissionProfile: { id: "docs" } },
  ];
  for (const resume of differences) {
    const { failure: { nativeApproval }, prompted } = await run({ resume });
    assert.deepEqual([nativeApproval.reason, nativeApproval.prompt, prompted], [
      "native-settings-mismatch",
      "not-submitted",
      false,
    ]);
  }
});
