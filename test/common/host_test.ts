/** A host that was written for the original hcn. It knows the installed command, and nothing of Baton's code. */
import assert from "node:assert/strict";
import { AGENTS } from "../lab/harnesses.ts";
import { labTest } from "../lab/lab.ts";

/** The host's own extension, which writes its proof only outside RPC mode. */
const PROVER = `import { writeFileSync } from "node:fs";
export default (pi) => pi.on("input", (_, { mode }) => {
  if (mode === "json" || mode === "print") writeFileSync(process.env.HOST_PROOF, "seen");
});`;

function assertCapabilities(
  { vision, images, session, streaming, source, confidence, escalation },
) {
  assert.deepEqual(
    [vision, images, escalation.supported].map((value) => typeof value),
    Array(3).fill("boolean"),
  );
  assert.match(
    `${session} ${streaming} ${source} ${confidence}`,
    /^true (token|message) (runtime-verified|curated) (high|medium)$/,
  );
}

for (const harness of AGENTS) {
  labTest(`${harness}: a host goes from the descriptor to a resumed session`, async (lab) => {
    const hcn = async (words: string[], options = {}) =>
      JSON.parse((await lab.ok(["hcn", ...words], options)).stdout);
    const turn = async (prompt: string, flags: string[], env = {}) => {
      const words = [
        "hcn",
        "run",
        harness,
        "--json",
        "--cwd",
        lab.cwd,
        "--timeout",
        "60",
        "--prompt-file",
        "-",
        ...flags,
      ];
      const { events, last } = await lab.ok(words, { stdin: prompt, env });
      assert.deepEqual([last.kind, last.cause], ["done", "clean"]);
      return [events.find(({ kind }) => kind === "identity"), await lab.model.request(prompt)];
    };

    const { name, bin, verifiedAgainst, sessionMode, vocabulary, turnOptions } = await hcn([
      "inspect",
      harness,
      "--json",
    ]);
    assert(
      name === harness && sessionMode !== null && vocabulary.efforts.includes("high") &&
        turnOptions.effort,
    );
    assert.equal("provider" in turnOptions, harness === "pi" || harness === "opencode");
    const [{ provider, model }] = harness === "pi"
      ? (await hcn(["inspect", "pi", "--models", "--json"])).models
      : [
        vocabulary.models[0]
          ? { model: vocabulary.models[0] }
          : { provider: "first", model: "beta" },
      ];
    const choice = [
      "--model",
      model,
      "--effort",
      "high",
      ...provider ? ["--provider", provider] : [],
    ];
    for (const mode of ["headless-turn", "headless-session"]) {
      assertCapabilities(
        await hcn(["inspect", harness, "--capabilities", "--mode", mode, "--model", model]),
      );
    }
    const runtime = await hcn([
      "inspect",
      harness,
      "--runtime",
      "--json",
      "--mode",
      "headless-turn",
      "--prompt",
      "x",
      ...choice,
    ]);
    assert.deepEqual([runtime.argv[0], runtime.executable.version], [bin, verifiedAgainst]);

    const [identity, fresh] = await turn("the word is heron", choice);
    assertCapabilities(identity.capabilities);
    assert.equal(fresh.model, model);

    const resume = ["--resume", identity.sessionId];
    const { code, json: saved } = await lab.run([
      "hcn",
      "inspect",
      harness,
      "--native-settings",
      "--json",
      "--cwd",
      lab.cwd,
      ...resume,
    ]);
    assert.deepEqual(
      [code, saved.effort ?? saved.reason],
      harness === "claude" || harness === "opencode" ? [2, "unsupported-harness"] : [0, "high"],
    );
    const binding = saved.fingerprint
      ? ["--native-settings-fingerprint", saved.fingerprint]
      : choice;
    const extension = harness === "pi" ? ["--extension", lab.write("../prover.mjs", PROVER)] : [];
    const [same, bound] = await turn("the colour is teal", [...resume, ...binding, ...extension], {
      HOST_PROOF: `${lab.root}/proof`,
    });
    assert.deepEqual([same.sessionId, bound.model, bound.effort], [
      identity.sessionId,
      fresh.model,
      fresh.effort,
    ]);
    assert.match(bound.body, /heron/);
    assert.equal(lab.read("../proof"), harness === "pi" ? "seen" : null);

    const converse = async (flags: string[], prompts: string[]) => {
      const child = lab.spawn([
        "hcn",
        "session",
        harness,
        "--json",
        "--cwd",
        lab.cwd,
        "--stall",
        "60",
        ...choice,
        ...flags,
      ]);
      const opened = await child.event("session");
      for (const [at, text] of prompts.entries()) {
        child.send({ op: "send", id: text, text });
        assert.equal((await child.event("done", at + 1)).cause, "clean");
      }
      child.send({ op: "close" });
      const { code, events, last } = await child.done;
      assert.deepEqual([code, events[0], last.kind, last.cause], [0, opened, "closed", "clean"]);
      assert.deepEqual(events.filter(({ kind }) => kind === "turn").map(({ id }) => id), prompts);
      return [opened, events.find(({ kind }) => kind === "identity")];
    };
    const handle = crypto.randomUUID();
    const [opened, { sessionId }] = await converse(["--session-id", handle], [
      "first wren",
      "second wren",
    ]);
    assert.deepEqual([opened.sessionId, opened.origin], [handle, "fresh"]);
    const preview = await hcn([
      "inspect",
      harness,
      "--runtime",
      "--json",
      "--mode",
      "headless-session",
      "--prompt",
      "x",
      "--resume",
      sessionId,
      ...choice,
    ]);
    assert(preview.resume.status === "supported" && preview.executable.path.startsWith("/"));
    assert.match(preview.argv.join(" "), /app-server|input-format|rpc|acp/);
    const [reopened] = await converse(["--resume", sessionId], ["third wren"]);
    const last = await lab.model.request("third wren");
    assert.deepEqual([reopened.origin, last.provider, last.model, last.effort], [
      "resumed",
      fresh.provider,
      fresh.model,
      fresh.effort,
    ]);
    assert.match(last.body, /first wren[^]*second wren/);
    assert.doesNotMatch(last.body, /heron/);
    await lab.noProcessLeft();
  });
}
