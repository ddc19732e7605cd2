/** Each claim of a descriptor, against the real harness. */
import assert from "node:assert/strict";
import { harnessNamed } from "../../lib/harness/registry.ts";
import { running } from "../hcom/agents.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { configureCodex, configureOpenCode, configurePi } from "../lab/homes.ts";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { appServer, READY, sessionFile, SESSIONS } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

const descriptor = async (lab: Lab, name: string) =>
  JSON.parse((await lab.ok(["hcn", "inspect", name, "--json"])).stdout);
const capabilities = async (lab: Lab, name: string, ...flags: string[]) =>
  (await lab.ok(["hcn", "inspect", name, "--capabilities", ...flags])).json;
const run = async (lab: Lab, name: string, ...words: string[]) =>
  (await lab.ok(["hcn", "run", name, "--json", ...words])).events;
const identityOf = (events) => events.find(({ kind }) => kind === "identity");
const streamingOf = (events) =>
  ["token", "message"].find((wanted) => events.some(({ kind }) => kind === wanted));

labTest("a descriptor has the keys that hosts read, and starts no process", async (lab) => {
  const expected = {
    codex: [["sandbox"], "auto-compaction", null],
    claude: [[], "native-session-auto-compaction", { kind: "claude-control-v1" }],
    pi: [["provider"], "auto-compaction", null],
    opencode: [["provider"], "auto-compaction", null],
  };
  for (const [name, [own, management, inspection]] of Object.entries(expected)) {
    const [version] = (await lab.ok([name, "--version"])).stdout.match(/\d+\.\d+\.\d+/);
    lab.program(name, "touch started");
    const found = await descriptor(lab, name);
    const harness = harnessNamed(name);
    assert.deepEqual(JSON.parse((await lab.ok(["hcn", "inspect", name])).stdout), found);
    assert.deepEqual(
      [found.name, found.bin, found.verifiedAgainst, found.versionSource],
      [name, name, version, { kind: "npm", package: harness.npmPackage }],
    );
    assert.deepEqual(
      Object.keys(found.turnOptions),
      ["effort", "access", ...own, ...Object.keys(await harness.portable())],
    );
    assert.deepEqual(
      Object.keys(found.turnOptions).filter((key) =>
        !/^(effort|access|sandbox|provider)$/.test(key)
      ).sort(),
      Object.keys(await harness.portable()).sort(),
    );
    assert(Object.values(found.turnOptions).every(({ spelling }) => spelling));
    assert.deepEqual(
      [found.nativeContextManagement.kind, found.contextInspection, !!found.sessionMode],
      [management, inspection, true],
    );
  }
  assert.equal(lab.read("started"), null);
});

labTest("Codex's vocabulary is its own list of models", async (lab) => {
  const codex = await appServer(lab);
  const { data } = await codex.call("model/list");
  await codex.close();
  const own = Object.fromEntries(data.map((
    { model, supportedReasoningEfforts },
  ) => [model, supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort)]));
  const { models, efforts, effortsByModel } = (await descriptor(lab, "codex")).vocabulary;
  assert.deepEqual([models, effortsByModel], [Object.keys(own), own]);
  assert.deepEqual(new Set(efforts), new Set(Object.values(own).flat()));
  assert(data.every(({ inputModalities }) => inputModalities.includes("image")));
});

labTest("Claude's vocabulary is its own list of models, and Pi's its own levels", async (lab) => {
  const formats = ["--input-format=stream-json", "--output-format=stream-json"];
  const request = { type: "control_request", request_id: "i", request: { subtype: "initialize" } };
  const { events } = await lab.ok(["claude", "-p", "--verbose", ...formats], {
    stdin: JSON.stringify(request) + "\n",
  });
  const own = events.find(({ type }) => type === "control_response").response.response.models
    .filter(({ value }) => value !== "default");
  const { models, aliases, efforts } = (await descriptor(lab, "claude")).vocabulary;
  assert.deepEqual(aliases, Object.fromEntries(own.map((row) => [row.value, row.resolvedModel])));
  assert.deepEqual(models, own.map(({ resolvedModel }) => resolvedModel));
  for (const { supportedEffortLevels } of own) assert.deepEqual(efforts, supportedEffortLevels);

  const [, levels] = (await lab.ok(["pi", "--help"])).stdout.match(/--thinking <.*: (.*)/);
  assert.deepEqual((await descriptor(lab, "pi")).vocabulary.efforts, levels.split(", "));
});

labTest("a model outside the vocabulary runs, and only its sight is not claimed", async (lab) => {
  configurePi(lab, { first: ["unheard-of"] }, {});
  configureOpenCode(lab, {}, ["unheard-of"]);
  for (const name of AGENTS) {
    assert.equal((await descriptor(lab, name)).vocabulary.extensible, true);
    assert.deepEqual(await capabilities(lab, name, "--model", "unheard-of"), {
      ...await capabilities(lab, name),
      vision: false,
      images: false,
    });
    const prompt = lab.model.prompt();
    await run(lab, name, "--model", `${name === "opencode" ? "first/" : ""}unheard-of`, prompt);
    assert.equal(lab.model.turns(prompt)[0].model, "unheard-of");
  }
});

labTest("vision is claimed where the harness's tool gives the model an image", async (lab) => {
  const path = lab.write("dot.png", Uint8Array.fromBase64(PNG));
  const cases = [
    ["codex", "gpt-5.5", { tool: "view_image", input: { path } }],
    ["claude", "sonnet", { tool: "Read", input: { file_path: path } }],
    ["pi", "alpha", { tool: "read", input: { path } }],
    ["opencode", "first/alpha", { tool: "read", input: { filePath: path } }],
  ];
  for (const [name, model, step] of cases) {
    const prompt = lab.model.prompt(step);
    await run(lab, name, "--model", model, prompt);
    const { body } = lab.model.requests.all.at(-1);
    const wasSent = /data:image\/\w+;base64|"media_type":"image\//.test(body);
    const { vision, images } = await capabilities(
      lab,
      name,
      ...name === "opencode" ? [] : ["--model", model],
    );
    assert.deepEqual([vision, images], [wasSent, wasSent], name);
    assert.equal(wasSent, name !== "pi");
  }
});

labTest("streaming is what a run gives, and identity repeats the claims", async (lab) => {
  for (const name of AGENTS) {
    const events = await run(lab, name, "hi");
    const { capabilities: claimed, sessionId } = identityOf(events);
    assert.deepEqual(claimed, await capabilities(lab, name));
    assert.equal(claimed.streaming, streamingOf(events), name);
    // A run with saved settings speaks the protocol of a session.
    assert.equal(
      (await capabilities(lab, name, "--mode", "headless-session")).streaming,
      streamingOf(await run(lab, name, "--resume", sessionId, "--saved-settings", "hi")),
      name,
    );
  }
});

for (const name of AGENTS) {
  tmuxTest(`the UI of ${name} gives whole messages`, async (lab) => {
    const pane = await lab.pane();
    await pane.start("hcom", name);
    await pane.shows(READY[name]);
    const agent = await eventually(
      "the agent",
      async () => (await lab.ok(["hcom", "list", "--json"])).json[0],
    );
    await running(lab, agent.name);
    const { events } = await lab.ok(["hcom", "ask", agent.name, "--json", "hi"]);
    const claimed = await capabilities(lab, name, "--mode", "interactive");
    assert.deepEqual(identityOf(events).capabilities, claimed);
    // The answer is read from the session, and its one token is a copy of the whole message.
    const said = events.filter(({ text }) => text).map(({ kind, text }) => `${kind} ${text}`);
    assert.deepEqual([claimed.streaming, said], ["message", ["token ok", "message ok"]]);
  });
}

labTest(
  "each harness compacts a full context by itself, and reports it as claimed",
  async (lab) => {
    configureCodex(lab, { model_context_window: 100_000 });
    configurePi(lab, undefined, {
      defaultProvider: "first",
      defaultModel: "alpha",
      compaction: { keepRecentTokens: 1 },
    });
    const marks = { codex: '"compacted"', claude: '"compact_boundary"' };
    for (const name of AGENTS) {
      const { nativeContextManagement: { modes }, compactionReporting } = await descriptor(
        lab,
        name,
      );
      for (const mode of modes) {
        const id = await SESSIONS[name](lab);
        const resume = [
          "--resume",
          id,
          ...(mode === "headless-session" ? ["--saved-settings"] : []),
        ];
        const events = [
          ...await run(lab, name, ...resume, lab.model.prompt({ tokens: 190_000 })),
          ...await run(lab, name, ...resume, "go on"),
        ].filter(({ kind }) => kind === "compaction");
        const saved = name === "opencode"
          ? (await lab.ok(["opencode", "export", id])).stdout
          : lab.read(await sessionFile(lab, id));
        assert(saved.includes(marks[name] ?? '"compaction"'), `${name} ${mode}`);
        // ACP has no word for a compaction.
        const states = mode === "headless-turn" || name === "opencode"
          ? compactionReporting?.states ?? []
          : ["started", "compacted"];
        assert.equal(events.some(({ state }) => state === "compacted"), states.length > 0, name);
        assert(events.every(({ state }) => states.includes(state)));
      }
    }
  },
);

labTest("--models lists what Pi reads from its files, and no key", async (lab) => {
  const folder = `${lab.root}/elsewhere`;
  const env = { PI_CODING_AGENT_DIR: folder };
  const models = (...flags) => lab.run(["hcn", "inspect", "pi", "--models", ...flags], { env });
  const pairs = ({ models }) => models.map(({ provider, model }) => `${provider} ${model}`);
  assert.deepEqual(pairs((await lab.ok(["hcn", "inspect", "pi", "--models", "--json"])).json), [
    "first alpha",
    "first beta",
    "second gamma",
  ]);

  const skipped = ["models.json", "models-store.json"];
  lab.write(`${folder}/models.json`, '{"providers": {"apiKey": "secret-key"');
  const broken = await models("--json");
  assert.deepEqual([broken.code, broken.json], [0, {
    v: 1,
    source: "unavailable",
    models: [],
    skipped,
  }]);
  const empty = await models();
  assert.deepEqual([empty.code, empty.stdout], [2, ""]);
  assert.match(empty.stderr, /unreadable: models.json/);

  lab.write(
    `${folder}/models.json`,
    `\ufeff{ // mine\r\n"providers": {"own": {"baseUrl": "${lab.model.url}/own", "apiKey": "secret-key",\r
    "api": "anthropic-messages", "models": [{"id": "z"}, {"id": "@cf/a"},]}}}\r\n`,
  );
  const stored = (id, type) => ({
    id,
    type,
    name: id,
    provider: "anthropic",
    api: "anthropic-messages",
    baseUrl: lab.model.url,
    input: ["text"],
    contextWindow: 1000,
    maxTokens: 100,
  });
  const catalogue = { models: [stored("fetched"), stored("painter", "image")], lastModified: 9e12 };
  lab.write(`${folder}/models-store.json`, `\ufeff${JSON.stringify({ anthropic: catalogue })}`);
  const [json, text] = [await models("--json"), await models()];
  assert.deepEqual([json.json.source, json.json.skipped], ["stores", []]);
  assert.deepEqual(pairs(json.json), ["own z", "own @cf/a", "anthropic fetched"]);
  assert.equal(text.stdout, "provider\tmodel\nown\tz\nown\t@cf/a\nanthropic\tfetched\n");
  assert.doesNotMatch(JSON.stringify([broken, empty, json, text]), /secret-key/);
  const own = (await lab.ok(["pi", "--list-models"], { env })).stdout.replace(/ +/g, " ");
  for (const pair of pairs(json.json)) assert(own.includes(`\n${pair} `), `${pair}\n${own}`);
  assert.doesNotMatch(own, /painter/);
});

labTest(
  "a usage error with --json is a failure pair, but for the modes that are prose",
  async (lab) => {
    const pairs = {
      "frobnicate": "invalid-option-value",
      "sessions --bogus": "invalid-option-value",
      "check extra": "invalid-option-value",
      "inspect": "unsupported-harness",
      "inspect grok": "unsupported-harness",
      "inspect codex --model m": "invalid-option-value",
      "inspect codex --models": "invalid-option-value",
      "inspect claude --context --mode interactive hi": "invalid-option-value",
    };
    for (const [line, issue] of Object.entries(pairs)) {
      const words = ["hcn", ...line.split(" ")];
      const { code, stderr, events: [{ kind, ...failure }, ...rest] } = await lab.run([
        ...words,
        "--json",
      ]);
      assert.deepEqual([code, kind, failure.class, failure.issue], [
        2,
        "failure",
        "rejected",
        issue,
      ], line);
      assert.deepEqual(rest, [{ kind: "done", exitCode: null, cause: "failed", failure }]);
      assert(stderr.includes(failure.message));
      assert.equal((await lab.run(words)).stdout, "");
    }
    for (
      const line of [
        "--capabilities --mode other",
        "--capabilities --argv",
        "--capabilities --runtime",
        "--argv",
        "--runtime --resume nothing hi",
        "--native-settings --bogus",
      ]
    ) {
      const { code, stdout, stderr } = await lab.run([
        "hcn",
        "inspect",
        "codex",
        "--json",
        ...line.split(" "),
      ]);
      assert.deepEqual([code, stdout], [2, ""], line);
      assert.match(stderr, /^hcn: /);
    }
  },
);
