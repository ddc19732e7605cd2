import assert from "node:assert/strict";
import { PROJECT } from "../lab/harnesses.ts";
import { type Lab, labTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { codexSession, inspect } from "../lab/sessions.ts";

/** Runs `body` as a program in the lab, with `options` for a verified run. It must exit by itself. */
async function program(lab: Lab, steps, body: string) {
  const resume = await codexSession(lab);
  const options = {
    harness: "codex",
    cwd: lab.cwd,
    resume,
    fingerprint: (await inspect(lab, "codex", resume)).fingerprint,
    prompt: lab.model.prompt(...steps),
  };
  const code = `import { runResponse } from "file://${PROJECT}/mod.ts";
    const options = ${
    JSON.stringify(options)
  }, show = (event) => console.log(JSON.stringify(event));
    ${body}`;
  const result = await lab.ok([
    Deno.execPath(),
    "run",
    "-R",
    "-E",
    "--allow-run",
    lab.write("program.js", code),
  ]);
  await lab.noProcessLeft();
  return result;
}

const ESCALATE = { shell: "touch approved", escalate: true };

labTest(
  "onApproval answers a request, and one that throws or strays ends the response",
  async (lab) => {
    const run = (callback) =>
      program(
        lab,
        [ESCALATE],
        `for await (const event of runResponse({ ...options, onApproval: ${callback} })) show(event);`,
      );
    for (const callback of ["() => { throw new Error() }", '() => "always"']) {
      assert.deepEqual([
        (await run(callback)).last.failure.nativeApproval.reason,
        lab.read("approved"),
      ], ["approval-channel-lost", null]);
    }
    assert.deepEqual([(await run('async () => "once"')).last.cause, lab.read("approved")], [
      "clean",
      "",
    ]);
  },
);

labTest(
  "an AbortSignal and an early break each end the harness, and a refusal is two events",
  async (lab) => {
    const aborted = await program(
      lab,
      [{ shell: "true" }, HANG],
      `const stop = new AbortController();
    for await (const event of runResponse({ ...options, signal: stop.signal })) show(event), event.kind === "tool-result" && stop.abort();`,
    );
    assert.equal(aborted.last.cause, "killed");
    const left = await program(
      lab,
      [HANG],
      'for await (const event of runResponse(options)) if (show(event), event.kind === "identity") break;',
    );
    assert.equal(left.last.kind, "identity");
    const refused = await program(
      lab,
      [],
      'for await (const event of runResponse({ ...options, model: "m" })) show(event);',
    );
    assert.deepEqual(refused.events.map(({ kind }) => kind), ["failure", "done"]);
  },
);
