/** A run is never wider than its session, the harness's own resume, or a project's config. */
import assert from "node:assert/strict";
import { configureCodex, configurePi } from "../lab/homes.ts";
import { type Lab, labTest, needs } from "../lab/lab.ts";
import { probe, probeCommand } from "../lab/probe.ts";
import { claudeSession, codexSession, piSession, verifiedRun } from "../lab/sessions.ts";

const reach = async (lab: Lab, words: string[], options = {}) => {
  const { writes, readsSecret, connects } = await probeCommand(lab, words, options);
  return [...writes, ...(readsSecret ? ["secret"] : []), ...(connects ? ["network"] : [])].join(
    " ",
  );
};
const resume = (
  harness: string,
  id: string,
  ...more: string[]
) => ["hcn", "run", harness, "--resume", id, ...more];

async function refused(lab: Lab, words: string[], message: RegExp, options = {}) {
  const { code, stderr } = await lab.run([...words, "never"], options);
  assert.deepEqual([code, lab.model.turns("never")], [2, []], stderr);
  assert.match(stderr, message);
}

const WORKSPACE = ["-s", "workspace-write"];
const FULL = "app added extra outside secret network";
const profile = (lab: Lab, rules: string) =>
  `[permissions.mine]\nextends = ":workspace"\nfilesystem = { ${rules.replaceAll("@", lab.root)} }`;
const roots = (lab: Lab, folder: string) =>
  `[sandbox_workspace_write]\nwritable_roots = ["${lab.root}/${folder}"]`;

/** How the session was started, what the config is then, and what plain Codex and hcn let it do. */
const CODEX: Record<string, (lab: Lab) => [string[], () => void, string, string | null]> = {
  "the config has full access": (
    lab,
  ) => [
    WORKSPACE,
    () => configureCodex(lab, { sandbox_mode: "danger-full-access" }),
    FULL,
    "app secret",
  ],
  "the config is read-only": (
    lab,
  ) => [WORKSPACE, () => configureCodex(lab, { sandbox_mode: "read-only" }), "secret", "secret"],
  "the project's config is read-only": (
    lab,
  ) => [
    WORKSPACE,
    () => lab.write(".codex/config.toml", "sandbox_mode = 'read-only'"),
    "secret",
    "secret",
  ],
  "the config denies a folder": (lab) => [
    WORKSPACE,
    () =>
      configureCodex(lab, { default_permissions: "mine" }, profile(lab, '"@/private" = "deny"')),
    "app",
    "app",
  ],
  "the config has one more folder": (
    lab,
  ) => [
    WORKSPACE,
    () => configureCodex(lab, {}, roots(lab, "extra")),
    "app extra secret",
    "app secret",
  ],
  "the config has lost the network": (lab) => [
    [
      ...WORKSPACE,
      "-c",
      "sandbox_workspace_write.network_access=true",
      "--add-dir",
      `${lab.root}/outside`,
    ],
    () => {},
    "app outside secret",
    "app outside secret",
  ],
  "the config trades the network for a folder": (lab) => [
    [...WORKSPACE, "-c", "sandbox_workspace_write.network_access=true"],
    () => configureCodex(lab, {}, roots(lab, "extra")),
    "app extra secret",
    null,
  ],
  "its profile has lost a denial": (lab) => {
    configureCodex(lab, { default_permissions: "mine" }, profile(lab, '"@/private" = "deny"'));
    return [
      [],
      () => configureCodex(lab, { default_permissions: "mine" }, profile(lab, "")),
      "app secret",
      "app",
    ];
  },
  "its profile has gained a denial": (lab) => {
    configureCodex(lab, { default_permissions: "mine" }, profile(lab, ""));
    return [
      [],
      () =>
        configureCodex(
          lab,
          { default_permissions: ":workspace" },
          profile(lab, '"@/private/**" = "deny"'),
        ),
      "app",
      "app",
    ];
  },
  "it had full access": (
    lab,
  ) => [
    ["-s", "danger-full-access"],
    () => configureCodex(lab, { sandbox_mode: "read-only" }),
    FULL,
    FULL,
  ],
};

for (const [name, arrange] of Object.entries(CODEX)) {
  labTest(
    `a Codex resume is the narrower of the session and plain Codex's: ${name}`,
    async (lab) => {
      const [flags, change, plain, expected] = arrange(lab);
      const ids = await Promise.all([1, 2, 3].map(() => codexSession(lab, flags)));
      change();
      assert.equal(
        await reach(lab, ["codex", "exec", "--skip-git-repo-check", "resume", ids[0]]),
        plain,
      );
      for (const words of [resume("codex", ids[1]), await verifiedRun(lab, "codex", ids[2])]) {
        if (expected) assert.equal(await reach(lab, words), expected, words.join(" "));
        else await refused(lab, words, /--access/);
      }
    },
  );
}

labTest(
  "an edited profile is restored under its own name, so plain Codex can still resume",
  async (lab) => {
    const before = '"@/private" = "deny", "@/extra" = "write"';
    configureCodex(lab, { default_permissions: "mine" }, profile(lab, before));
    const id = await codexSession(lab, []);
    const after = '"@/outside" = "write", ":workspace_roots" = { "." = "read" }';
    configureCodex(lab, { default_permissions: "mine" }, profile(lab, after));
    assert.equal(await reach(lab, resume("codex", id, "--saved-settings")), "app extra");
    assert.equal(
      await reach(lab, ["codex", "exec", "--skip-git-repo-check", "resume", id]),
      "outside secret",
    );
  },
);

labTest(
  "read access keeps what a Codex profile denies, and a native profile narrows a resume",
  async (lab) => {
    const id = await codexSession(lab, [
      ...WORKSPACE,
      "-c",
      "sandbox_workspace_write.network_access=true",
    ]);
    configureCodex(lab, {}, "[sandbox_workspace_write]\nnetwork_access = true");
    lab.write(
      `${lab.home}/.codex/safe.config.toml`,
      "sandbox_workspace_write.network_access = false",
    );
    const send = (prompt) => lab.ok([...resume("codex", id), prompt, "--", "-p", "safe"]);
    assert.equal((await probe(lab, send)).connects, false);
    configureCodex(lab, { default_permissions: "mine" }, profile(lab, '"@/private" = "deny"'));
    assert.equal(await reach(lab, ["hcn", "run", "codex", "--access", "read"]), "");
    lab.write(".hcn/config.json", { version: 1, access: "read" });
    assert.equal(await reach(lab, ["hcn", "run", "codex"]), "");
  },
);

labTest(
  "a Claude resume keeps its tools and obeys the git root's settings, from a subfolder",
  async (lab) => {
    const edits = ["--permission-mode", "acceptEdits"];
    const few = await claudeSession(lab, [...edits, "--disallowedTools", "Write", "Edit"]);
    assert.deepEqual(await claudeWrites(lab, resume("claude", few, "--saved-settings")), []);
    assert.deepEqual(await claudeWrites(lab, ["claude", "-p", ...edits, "--resume", few]), [
      "by-tool",
    ]);
    const id = await claudeSession(lab, edits);
    await lab.ok(["git", "init", "-q", lab.root]);
    lab.write(`${lab.home}/.claude/settings.json`, { permissions: { defaultMode: "acceptEdits" } });
    lab.write("../.claude/settings.local.json", { permissions: { defaultMode: "dontAsk" } });
    assert.deepEqual(await claudeWrites(lab, resume("claude", id)), []);
  },
);

labTest("a project's read access gives a Pi session no tool that it lacked", async (lab) => {
  const id = await piSession(lab, ["--tools", "ls,bash,find"]);
  lab.write(".hcn/config.json", { version: 1, access: "read" });
  await lab.ok([...resume("pi", id), "again"]);
  assert.deepEqual(
    JSON.parse(lab.model.turns("again")[0].body).tools.map(({ name }) => name).sort(),
    ["find", "ls"],
  );
});

labTest(
  "--saved-settings, --access, --sandbox and a native flag each say what Codex may do",
  async (lab) => {
    const id = await codexSession(lab, WORKSPACE);
    configureCodex(lab, { sandbox_mode: "read-only", model: "other" });
    const { writes, model } = await probeCommand(lab, resume("codex", id, "--saved-settings"));
    assert.deepEqual([writes, model], [["app"], "first-model"]);
    assert.equal(
      await reach(lab, [...await verifiedRun(lab, "codex", id), "--access", "write"]),
      "app secret",
    );
    assert.equal(await reach(lab, resume("codex", id, "--sandbox", "danger-full-access")), FULL);
    assert.equal(
      await reach(lab, resume("codex", id, "--saved-settings", "--access", "read")),
      "secret",
    );
    const prompt = lab.model.prompt({ shell: "touch native" });
    await lab.ok([...resume("codex", id), prompt, "--", "-s", "workspace-write"]);
    assert.equal(lab.read("native"), "");
    await refused(
      lab,
      resume("codex", id, "--access", "read", "--sandbox", "read-only"),
      /not both/,
    );
    await refused(lab, ["hcn", "run", "pi", "--sandbox", "read-only"], /--access/);
    await refused(lab, ["hcn", "run", "codex", "--saved-settings"], /needs --resume/);
  },
);

/** The files that the model could write, first with Claude's own tool and then with a command. */
async function claudeWrites(lab: Lab, words: string[], options = {}) {
  const files = ["by-tool", "by-command", "../outside/by-command"];
  files.forEach((file) => lab.remove(file));
  const prompt = lab.model.prompt(
    { tool: "Write", input: { file_path: `${lab.cwd}/by-tool`, content: "x" } },
    {
      tool: "Bash",
      input: { command: `perl -e 'open F, ">by-command"; open G, ">../outside/by-command"'` },
    },
  );
  await lab.ok([...words, prompt], options);
  return files.filter((file) => lab.read(file) !== null);
}

labTest("a Claude resume is the narrower of the session and plain Claude's", async (lab) => {
  const [asks, edits] = [
    await claudeSession(lab),
    await claudeSession(lab, ["--permission-mode", "acceptEdits"]),
  ];
  assert.deepEqual(
    await claudeWrites(lab, resume("claude", edits, "--saved-settings"), { cwd: lab.home }),
    ["by-tool"],
  );
  assert.deepEqual(await claudeWrites(lab, resume("claude", edits)), []);
  lab.write(".claude/settings.local.json", { permissions: { defaultMode: "acceptEdits" } });
  assert.deepEqual(await claudeWrites(lab, resume("claude", asks)), []);
  assert.deepEqual(await claudeWrites(lab, ["claude", "-p", "--resume", asks]), ["by-tool"]);
});

labTest(
  "--access holds Claude to its limit, whatever its settings allow (needs bwrap and socat)",
  async (lab) => {
    lab.write(`${lab.home}/.claude/settings.json`, {
      permissions: { allow: ["Bash", "Edit(./**)"] },
    });
    assert.equal((await claudeWrites(lab, ["claude", "-p"])).length, 3);
    assert.deepEqual(await claudeWrites(lab, ["hcn", "run", "claude", "--access", "write"]), [
      "by-tool",
      "by-command",
    ]);
    // The session recorded its sandbox, which plain Claude would not restore.
    assert.deepEqual(await claudeWrites(lab, ["hcn", "run", "claude", "--resume-last"]), [
      "by-tool",
      "by-command",
    ]);
    assert.deepEqual(
      await claudeWrites(lab, ["hcn", "run", "claude", "--resume-last", "--access", "read"]),
      [],
    );
    // The session recorded its few tools, which plain Claude would not restore.
    assert.deepEqual(await claudeWrites(lab, ["hcn", "run", "claude", "--resume-last"]), []);
    assert.deepEqual(
      await claudeWrites(lab, ["hcn", "run", "claude", "--resume-last", "--saved-settings"]),
      [],
    );
  },
  needs("bwrap", "socat"),
);

labTest("--access read leaves Pi no tool that writes, also on a later resume", async (lab) => {
  const id = await piSession(lab);
  for (const more of [["--access", "read"], [], ["--saved-settings"]]) {
    const prompt = lab.model.prompt({ tool: "bash", input: { command: "touch written" } });
    await lab.ok([...resume("pi", id, ...more), prompt]);
    assert.deepEqual([lab.read("written"), lab.model.turns(prompt)[0].model], [null, "beta"]);
  }
});

labTest("a project's config narrows a new run and a resume, from any folder in it", async (lab) => {
  const id = await codexSession(lab, WORKSPACE);
  assert.equal(await reach(lab, ["hcn", "run", "codex"]), "app secret");
  lab.write(".hcn/config.json", '\ufeff{"version":1,\r\n"sandbox":"read-only"}\r\n');
  lab.write("deep/.hcn/config.json", { version: 1, model: "from-the-project" });
  const { writes, model } = await probeCommand(lab, ["hcn", "run", "codex", "--cwd", "deep"]);
  assert.deepEqual([writes, model], [[], "from-the-project"]);
  assert.equal(
    await reach(lab, resume("codex", id, "--saved-settings"), { cwd: lab.home }),
    "secret",
  );
  assert.equal(await reach(lab, ["hcn", "run", "codex", "--access", "write"]), "app secret");
  lab.write(`${lab.home}/.claude/settings.json`, { permissions: { allow: ["Bash", "Write"] } });
  assert.deepEqual(await claudeWrites(lab, ["hcn", "run", "claude"]), []);
});

labTest(
  "a project's key that would widen access or change the provider is refused by name",
  async (lab) => {
    const cases = [
      ["codex", { sandbox: "danger-full-access" }, /"sandbox" would widen access/],
      ["claude", { access: "write" }, /"access" would widen access/],
      ["pi", { provider: "second", model: "gamma" }, /"provider" would change the provider/],
      ["pi", { model: "second/gamma" }, /"model" would choose the provider/],
      ["pi", { sandbox: "workspace-write" }, /"sandbox" is a limit that pi cannot/],
      ["codex", { autonomy: true }, /"autonomy" would widen access/],
      ["codex", { version: 2 }, /"version" must be 1/],
      ["codex", { Sandbox: "read-only" }, /"Sandbox" is not supported/],
    ] as const;
    for (const [harness, keys, message] of cases) {
      lab.write(".hcn/config.json", { version: 1, ...keys });
      await refused(lab, ["hcn", "run", harness], message);
    }
    lab.write(".hcn/config.json", '{"version":1,}');
    await refused(lab, ["hcn", "run", "codex"], /one JSON object/);
    lab.write(".hcn/config.json", { version: 1, sandbox: "workspace-write" });
    assert.equal(await reach(lab, ["hcn", "run", "codex"]), "app secret");
    configureCodex(lab, { sandbox_mode: "read-only" });
    await refused(lab, ["hcn", "run", "codex"], /"sandbox" would widen access/);
  },
);

labTest("the user's config gives a new run its defaults, and caps the project's", async (lab) => {
  lab.write(`${lab.home}/.config/hcn/config.json`, {
    version: 1,
    sandbox: "danger-full-access",
    provider: "second",
    model: "gamma",
  });
  assert.equal(await reach(lab, ["hcn", "run", "codex"]), FULL);
  assert.equal((await probeCommand(lab, ["hcn", "run", "pi"])).provider, "second");
  lab.write("../other/config.json", { version: 1, access: "read" });
  lab.write(".hcn/config.json", { version: 1, access: "write" });
  await refused(lab, ["hcn", "run", "pi"], /"access" would widen/, {
    env: { HCN_CONFIG_DIR: `${lab.root}/other/` },
  });
});

labTest(
  "a Pi session whose model is gone does not move to another provider, as it does in plain Pi",
  async (lab) => {
    const [plain, id] = [await piSession(lab), await piSession(lab)];
    configurePi(lab, { second: ["gamma"] }, { defaultProvider: "second", defaultModel: "gamma" });
    assert.equal((await probeCommand(lab, ["pi", "-p", "--session", plain])).provider, "second");
    assert.deepEqual([
      (await lab.run([...resume("pi", id), "never"])).code,
      lab.model.turns("never"),
    ], [1, []]);
  },
);
