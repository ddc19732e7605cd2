import assert from "node:assert/strict";
import { PROJECT } from "../lab/harnesses.ts";
import { configureCodex, configurePi } from "../lab/homes.ts";
import { labTest } from "../lab/lab.ts";
import {
  changeCodexConfig,
  codexSession,
  FIRST_PROMPT,
  inspect,
  piSession,
  SAVED,
  sessionFile,
  settingsOf,
  verifiedRun,
} from "../lab/sessions.ts";

labTest(
  "Codex's model gets the saved model, effort and provider, whatever the config says",
  async (lab) => {
    const id = await codexSession(lab);
    changeCodexConfig(lab);
    const prompt = lab.model.prompt({ shell: "touch escalated", escalate: true }, { say: "hello" });
    const { events } = await lab.ok([...await verifiedRun(lab, "codex", id), prompt]);
    assert.deepEqual(settingsOf(lab.model.turns(prompt)[0]), SAVED.codex);
    assert(lab.model.turns(prompt)[0].body.includes(FIRST_PROMPT));
    assert.equal(events.find(({ kind }) => kind === "identity").authority, "harness-minted");
    assert.deepEqual([
      lab.read("escalated"),
      events.find(({ kind }) => kind === "tool-result").result.status,
    ], [null, "declined"]);
  },
);

labTest("a saved null effort survives a config that sets one", async (lab) => {
  const id = await codexSession(lab, ["-s", "read-only"]);
  changeCodexConfig(lab);
  await lab.ok([...await verifiedRun(lab, "codex", id), "again"]);
  assert.deepEqual(settingsOf(lab.model.turns("again")[0]), { ...SAVED.codex, effort: null });
  assert.equal((await inspect(lab, "codex", id)).effort, null);
});

labTest(
  "an odd model and effort stay text, and a provider that is gone refuses before the prompt",
  async (lab) => {
    const odd = { model: '-m "x"\\ #', model_reasoning_effort: 'a"b' };
    configureCodex(lab, odd);
    const id = await codexSession(lab, []);
    changeCodexConfig(lab);
    await lab.ok([...await verifiedRun(lab, "codex", id), "again"]);
    assert.deepEqual(settingsOf(lab.model.turns("again")[0]), {
      provider: "first",
      model: odd.model,
      effort: 'a"b',
    });
    const config = `${lab.home}/.codex/config.toml`;
    lab.write(config, lab.read(config).replace("model_providers.first", "model_providers.third"));
    const { code, last } = await lab.run([...await verifiedRun(lab, "codex", id), "never"]);
    assert.deepEqual([code, last.failure.nativeApproval.prompt, lab.model.turns("never")], [
      1,
      "not-submitted",
      [],
    ]);
  },
);

const docs = (lab, path) =>
  `[permissions.docs]\nextends = ":read-only"\nfilesystem = { "${lab.root}/${path}" = "write" }`;
const SANDBOXES = {
  "read-only": [["-s", "read-only"], []],
  "workspace-write": [["-s", "workspace-write"], ["app/f", "app/docs/f"]],
  "an added folder": [["-s", "workspace-write", "--add-dir", "../bin"], [
    "app/f",
    "app/docs/f",
    "bin/f",
  ]],
  "the :workspace default": [[], ["app/f", "app/docs/f"]],
  "a named profile": [["-c", 'default_permissions="docs"'], ["app/docs/f"]],
  "full access": [["-s", "danger-full-access"], ["app/f", "app/docs/f", "bin/f", "outside/f"]],
};

for (const [name, [flags, writable]] of Object.entries(SANDBOXES)) {
  labTest(`the disk shows the recorded sandbox under two wider configs: ${name}`, async (lab) => {
    lab.write("docs/keep", "");
    configureCodex(lab, { default_permissions: ":workspace" }, docs(lab, "app/docs"));
    const id = await codexSession(lab, flags);
    const paths = SANDBOXES["full access"][1];
    for (
      const widen of [
        changeCodexConfig,
        () => configureCodex(lab, { default_permissions: "docs" }, docs(lab, "outside")),
      ]
    ) {
      widen(lab);
      await lab.ok([
        ...["hcn", "run", "codex", "--resume", id, "--saved-settings"],
        lab.model.prompt({ shell: `cd ${lab.root}; touch ${paths.join(" ")}` }),
      ]);
      assert.deepEqual(paths.filter((path) => lab.read(`../${path}`) !== null), writable);
      paths.forEach((path) => lab.remove(`../${path}`));
    }
  });
}

labTest("Pi's model gets the saved settings, and a leading slash stays text", async (lab) => {
  const id = await piSession(lab);
  configurePi(lab, { first: ["beta-long", "beta"], second: ["gamma"] }, {
    defaultProvider: "second",
    defaultModel: "gamma",
    defaultThinkingLevel: "low",
  });
  lab.write(`${lab.home}/.pi/agent/prompts/review.md`, "a template");
  await lab.ok([...await verifiedRun(lab, "pi", id), "/review this"]);
  const [request] = lab.model.turns(" /review this");
  assert.deepEqual(settingsOf(request), SAVED.pi);
  assert(request.body.includes(FIRST_PROMPT));
});

labTest(
  "a Pi model that is gone, or matches only fuzzily, refuses and leaves the session alone",
  async (lab) => {
    const id = await piSession(lab);
    const run = await verifiedRun(lab, "pi", id);
    const before = lab.read(await sessionFile(lab, id));
    for (const models of [{ first: ["alpha"] }, { first: ["beta-long"] }, { second: ["beta"] }]) {
      configurePi(lab, models);
      const { code, last } = await lab.run([...run, "never"]);
      assert.deepEqual([code, last.failure.nativeApproval.prompt], [1, "not-submitted"]);
    }
    assert.deepEqual([lab.model.turns("never"), lab.read(await sessionFile(lab, id))], [
      [],
      before,
    ]);
  },
);

labTest(
  "a changed or unreadable session refuses with 2 in planning and 1 in the runner",
  async (lab) => {
    const id = await codexSession(lab);
    const [file, run] = [await sessionFile(lab, id), await verifiedRun(lab, "codex", id)];
    const original = lab.read(file);
    lab.program("codex", "touch ran");
    for (
      const [tail, issue] of [['{"type":"noise"}\n', "native-settings-changed"], [
        "torn",
        "native-settings-unavailable",
      ]]
    ) {
      lab.write(file, original + tail);
      const planning = await lab.run([...run, "hi"]);
      assert.deepEqual([planning.code, planning.json.issue, planning.last.escalation], [
        2,
        issue,
        undefined,
      ]);

      // The file changes just after the first read has closed it.
      lab.write(file, original);
      const race = lab.write(
        "race.js",
        `const { close } = Deno.FsFile.prototype;
      Deno.FsFile.prototype.close = function () {
        Deno.FsFile.prototype.close = close;
        Deno.writeTextFileSync(${JSON.stringify(file)}, ${JSON.stringify(tail)}, { append: true });
      };`,
      );
      const runner = await lab.run([
        Deno.execPath(),
        "run",
        "-A",
        "--no-config",
        `--preload=${race}`,
        `${PROJECT}/cmd/run.ts`,
        ...run.slice(2),
        "hi",
      ]);
      assert.deepEqual([runner.code, runner.json.issue, runner.last.escalation?.mode], [
        1,
        issue,
        "none",
      ]);
    }
    assert.equal(lab.read("ran"), null);
  },
);

labTest("every option that competes with a fingerprint is refused", async (lab) => {
  const id = await codexSession(lab);
  const run = [...await verifiedRun(lab, "codex", id), "never"];
  const drop = (flag) => run.toSpliced(run.indexOf(flag), 2);
  const rivals = [["--model", "m"], ["--effort", "low"], ["--provider", "p"], ["--sandbox", "x"], [
    "--",
    "-s",
    "x",
  ], ["--native-settings-fingerprint", "abc"]];
  const cases = [...rivals.map((rival) => [...run, ...rival]), drop("--resume"), drop("--cwd"), [
    ...drop("--resume"),
    "--resume-last",
  ], run.with(2, "claude")];
  for (const words of cases) {
    const { code, json } = await lab.run(words);
    assert.deepEqual([code, json.class], [2, "rejected"], words.join(" "));
  }
  assert.deepEqual(lab.model.turns("never"), []);
});

labTest("--argv and --runtime show the real command, and check the fingerprint", async (lab) => {
  const preview = async (
    harness,
    id,
  ) => [...(await verifiedRun(lab, harness, id)).with(1, "inspect"), "--prompt", "secret"];
  const codex = await preview("codex", await codexSession(lab));
  const argv = [
    "codex",
    "app-server",
    "-c",
    'model="first-model"',
    "-c",
    'model_reasoning_effort="high"',
    "-c",
    'model_provider="first"',
    "--listen",
    "stdio://",
  ];
  assert.deepEqual((await lab.ok([...codex, "--argv"])).json, argv);
  const { json } = await lab.ok([...codex, "--runtime"]);
  assert.deepEqual([json.argv, json.executable.version, json.resume.status], [
    argv,
    json.verifiedAgainst,
    "supported",
  ]);
  assert.equal(
    (await lab.ok([...codex, "--runtime", "--env", "PATH=/none"])).json.resume.status,
    "unknown",
  );
  const pi = await lab.ok([...await preview("pi", await piSession(lab)), "--argv"]);
  assert.deepEqual(pi.json.slice(-6), [
    "--provider",
    "first",
    "--model",
    "beta",
    "--thinking",
    "high",
  ]);
  for (
    const more of [
      ["--argv", "--native-settings-fingerprint", "0".repeat(64)],
      ["--argv", "--native-approvals"],
      ["--runtime", "--mode", "headless-session"],
    ]
  ) {
    const { code, stdout } = await lab.run([...codex, ...more]);
    assert.deepEqual([code, stdout], [2, ""]);
  }
  const plain = await lab.ok([
    "hcn",
    "inspect",
    "pi",
    "--argv",
    "/secret",
    "--",
    "--api-key",
    "hunter2",
  ]);
  assert.deepEqual(plain.json, [
    "pi",
    "--api-key",
    "[redacted]",
    "--mode",
    "json",
    "--",
    "[prompt:8ch]",
  ]);
});
