import assert from "node:assert/strict";
import { INSTALL } from "../lab/lab.ts";
import { agent } from "../hcom/agents.ts";
import { CAPTURE, foremanTest } from "./foreman.ts";

const ODD = {
  folder: `a b'c"d $HOME é`,
  prepare: (lab) => void (lab.env.BATON_HOME = `${lab.root}/st ate's $x é`),
};

for (
  const [harness, options] of [["claude", { ...ODD, bothTerminals: true }], ["grok", {
    ...ODD,
    bothTerminals: true,
  }], ["claude", { terminal: "herdr" }]]
) {
  foremanTest(
    "resets from its own tool call twice in a row, and each new context reads the stow",
    harness,
    options,
    async (foreman, lab) => {
      const sessions = [];
      for (const generation of [2, 3]) {
        const { stow, scheduled, status, native_session } = await foreman.reset();
        assert.deepEqual([scheduled, status], [true, "delivering"]);
        const { accepted_session, host_goal } = await foreman.delivered(stow);
        const read = await lab.model.request(`--stow ${stow}\n`, 1);
        assert(read.results[0].includes(CAPTURE), read.results[0]);
        const [request, ...more] = foreman.continuations(stow);
        assert.deepEqual([more, host_goal.phase], [[], "not_applicable"]);
        assert.doesNotMatch(request.body, /task-\d+-go|carrying on/);
        assert.equal(request.body.includes("Baton has verified"), harness === "claude");
        const { binding } = await foreman.run("show");
        assert.deepEqual([binding.generation, binding.session], [generation, accepted_session]);
        sessions.push(native_session, accepted_session);
        await foreman.pane.shows("carrying on");
        assert.deepEqual([
          (await foreman.reset({}, stow)).replayed,
          foreman.continuations(stow).length,
        ], [true, 1]);
        await foreman.pane.shows(/finished \w{8}/);
      }
      assert.equal(new Set(sessions).size, 3);
      await lab.noProcessLeft(/foreman/, 5000);
    },
  );
}

for (const harness of ["claude", "codex", "grok"]) {
  foremanTest("an empty envelope is blocked in the pane, with no model request", harness, {
    bind: false,
  }, async ({ pane }, lab) => {
    await pane.submit("Please go on\nHerdr reset input receipt: {}");
    await pane.shows("invalid_reset_receipt");
    assert.deepEqual(lab.model.requests.all, []);
    assert.throws(() => Deno.statSync(lab.state));
  });
}

foremanTest("an hcom agent keeps its name and principal", "claude", {
  command: ["hcom", "claude", "--as", "boss", "--permission-mode", "manual", "--allowedTools=Bash"],
}, async (foreman, lab) => {
  const before = await agent(lab, "boss");
  const { accepted_session } = await foreman.delivered((await foreman.reset()).stow);
  const { principal, process_id, session_id } = await agent(lab, "boss");
  assert.deepEqual([principal, process_id, session_id], [
    before.principal,
    before.process_id,
    accepted_session,
  ]);
});

for (const hooks of [true, false]) {
  const command = [
    "claude",
    "--permission-mode",
    "manual",
    "--allowedTools=Bash",
    "--plugin-dir",
    `${INSTALL}/lib/baton/cmd/plugin`,
  ];
  foremanTest(
    `the plugin ${
      hooks ? "and the settings hook together verify" : "alone verifies"
    } a prompt once`,
    "claude",
    { command, hooks },
    async (foreman) => {
      const { stow } = await foreman.reset();
      await foreman.delivered(stow);
      await foreman.pane.shows("carrying on");
      assert.equal(foreman.continuations(stow)[0].body.split("Baton has verified").length, 2);
    },
  );
}

for (const terminal of ["tmux", "herdr"]) {
  foremanTest("a running turn, a dialog and a draft each hold the keys back", "claude", {
    terminal,
  }, async (foreman, lab) => {
    const gate = Promise.withResolvers();
    const { pane } = foreman;
    const { stow } = await foreman.reset({
      after: gate.promise,
      tool: "Write",
      input: { file_path: `${lab.cwd}/new`, content: "x" },
    });
    /** A second of looks at the pane is several times what the deliverer needs to act. */
    const staysPut = async (shown) => {
      await pane.shows(shown);
      for (const end = Date.now() + 1000; Date.now() < end;) {
        assert.equal((await foreman.status(stow)).stage, "waiting");
      }
      await pane.shows(shown);
    };
    if (foreman.herdr) foreman.herdr.flicker = ["done", "working", "done", "done"];
    await staysPut("esc to interrupt");
    gate.resolve();
    await staysPut("Do you want to");
    const last = Promise.withResolvers();
    lab.model.when("task-", [{}, {}, { after: last.promise }]);
    await pane.keys("Enter");
    await pane.shows("esc to interrupt");
    await pane.paste("my draft");
    await pane.shows(/❯.my draft/).then(last.resolve);
    await staysPut(/● ok[^]*❯.my draft/);
    await pane.keys("C-u");
    await foreman.delivered(stow);
  });
}

foremanTest(
  "an agent that joined hcom follows a reset, and a clear of its own at the next start",
  "claude",
  {},
  async (foreman, lab) => {
    const { principal } = JSON.parse(await foreman.tool("hcom start --as boss --json"));
    const { accepted_session } = await foreman.delivered((await foreman.reset()).stow);
    assert.partialDeepStrictEqual(await agent(lab, "boss"), {
      principal,
      session_id: accepted_session,
    });
    await foreman.pane.shows("carrying on");
    await foreman.pane.submit("/clear");
    await foreman.pane.shows(/^(?![^]*carrying on)/);
    const again = JSON.parse(await foreman.tool("hcom start --json"));
    assert.deepEqual([again.principal, again.session_id === accepted_session], [principal, false]);
  },
);
