/** A host's extension in a fingerprinted Pi run. */
import assert from "node:assert/strict";
import { type Lab, labTest } from "../lab/lab.ts";
import { inspect, piSession } from "../lab/sessions.ts";

async function runWith(lab: Lab, id: string, handler: string, event = "input") {
  const extension = lab.write(
    `../host/${crypto.randomUUID()}.mjs`,
    `import { writeFileSync } from "node:fs";
    export default (pi) => pi.on("${event}", async (event, context) => { ${handler} });`,
  );
  const { fingerprint } = await inspect(lab, "pi", id);
  const flags = ["--resume", id, "--cwd", lab.cwd, "--native-settings-fingerprint", fingerprint];
  return await lab.run([
    "hcn",
    "run",
    "pi",
    "--json",
    ...flags,
    "--extension",
    extension,
    "--prompt-file",
    "-",
  ], {
    stdin: "the bound prompt",
    env: { HOST_PROOF: `${lab.root}/proof` },
  });
}

labTest(
  "it sees Pi in JSON mode, with the host's variables and the prompt as given",
  async (lab) => {
    const id = await piSession(lab);
    const { code, events } = await runWith(
      lab,
      id,
      "writeFileSync(process.env.HOST_PROOF, `${context.mode} ${event.text}`);",
    );
    assert.deepEqual([code, lab.read("../proof"), events[0].sessionId], [
      0,
      "json the bound prompt",
      id,
    ]);
    const [first, bound] = lab.model.turns().map((
      { provider, model, effort },
    ) => [provider, model, effort]);
    assert.deepEqual(bound, first);
  },
);

labTest(
  "one that swallows the prompt gives its exit code, and no sign that the model ran",
  async (lab) => {
    const id = await piSession(lab);
    for (
      const [handler, event] of [
        ['process.exitCode = 3; return { action: "handled" };'],
        ["process.exit(3);"],
        ["process.exit(3);", "session_start"],
      ]
    ) {
      const { code, events, last } = await runWith(lab, id, handler, event);
      assert.deepEqual([code, last.failure.class, last.failure.nativeExitCode], [1, "native", 3]);
      assert.deepEqual(
        events.filter(({ kind }) => !/^(identity|progress|error|failure|done)$/.test(kind)),
        [],
      );
    }
    assert.equal(lab.model.turns().length, 1);
  },
);

labTest(
  "a setting that is not the saved one ends the run before the model is called",
  async (lab) => {
    const change = 'await pi.setModel(context.modelRegistry.find("first", "alpha"));';
    for (
      const [event, prompt] of [["session_start", "not-submitted"], ["input", "submission-unknown"]]
    ) {
      const id = await piSession(lab);
      const before = lab.model.turns().length;
      const { nativeApproval } = (await runWith(lab, id, change, event)).last.failure;
      assert.deepEqual([nativeApproval.reason, nativeApproval.prompt], [
        "native-settings-mismatch",
        prompt,
      ]);
      assert.equal(lab.model.turns().length, before);
    }
  },
);
