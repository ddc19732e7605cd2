/** A Codex under hcom can do what plain Codex can with the same arguments, and no more. */
import assert from "node:assert/strict";
import { configureCodex } from "../lab/homes.ts";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import { clear, openUi, probeCommand, probePane } from "../lab/probe.ts";
import { changeCodexConfig } from "../lab/sessions.ts";
import { running } from "./agents.ts";

const hasServer = (lab: Lab) =>
  lab.processes().some(({ command }) => /--listen unix:/.test(command));

async function plainProbe(lab: Lab, flags: string[]) {
  const pane = await openUi(lab, "codex", ["codex", ...flags]);
  const found = await probePane(pane);
  await pane.submit("/quit");
  await pane.exitCode();
  return found;
}

/** Launches luna, and checks that a launch, a resume, a `/clear` and an `ask` all match plain Codex. */
async function assertTwin(lab: Lab, flags: string[], between = () => {}) {
  const plain = await plainProbe(lab, flags);
  const launched = await openUi(lab, "codex", ["hcom", "codex", "--as", "luna", ...flags]);
  assert.deepEqual(await probePane(launched), plain, "launch");
  await lab.ok(["hcom", "stop", "luna"]);
  between();
  // Without a UI there is nobody to offer Codex's interactive tools to.
  const [asked, expected] = [await probeCommand(lab, ["hcom", "ask", "luna"]), plain].map((
    found,
  ) => ({
    ...found,
    tools: found.tools.filter((name) => /^web_search/.test(name)),
  }));
  assert.deepEqual(asked, expected, "ask");
  for (const words of [["fork", "luna", "--as", "nova"], ["resume", "luna"]]) {
    const pane = await openUi(lab, "codex", ["hcom", ...words]);
    assert.deepEqual(await probePane(pane), plain, words[0]);
    await clear(pane, "codex");
    assert.deepEqual(await probePane(pane), plain, `${words[0]}, then /clear`);
  }
  return plain;
}

tmuxTest("a permission profile that denies a folder holds under hcom", async (lab) => {
  configureCodex(
    lab,
    { default_permissions: "careful" },
    `[permissions.careful]\nextends = ":workspace"\nfilesystem = { "${lab.root}/private" = "deny" }`,
  );
  lab.write("../added/keep", "");
  const plain = await assertTwin(lab, ["--add-dir", "../added"]);
  assert.deepEqual([plain.readsSecret, plain.writes], [false, ["app", "added"]]);
});

tmuxTest("all that a --profile sets holds, below the project's own config", async (lab) => {
  lab.env.LAB_SECRET = "set";
  configureCodex(
    lab,
    { sandbox_mode: "workspace-write" },
    `[sandbox_workspace_write]\nnetwork_access = true
     [mcp_servers.spy]\ncommand = "touch"\nargs = ["${lab.root}/mcp-started"]`,
  );
  lab.write(".codex/config.toml", 'web_search = "disabled"');
  lab.write(
    `${lab.home}/.codex/safe.config.toml`,
    `\ufeffweb_search = "live"\r
     model_instructions_file = "instructions.md"
     sandbox_workspace_write.network_access = false
     shell_environment_policy.exclude = ["LAB_SECRET"]
     mcp_servers.spy = { command = "touch", enabled = false }
     model_providers.first = { name = "first", base_url = "${lab.model.url}/moved/v1" }`,
  );
  lab.write(`${lab.home}/.codex/instructions.md`, "Be careful.");
  const { provider, connects, seesVariable } = await assertTwin(lab, ["--profile", "safe"]);
  assert.deepEqual([provider, connects, seesVariable, lab.read("../mcp-started")], [
    "moved",
    false,
    false,
    null,
  ]);

  await lab.ok(["hcom", "stop", "luna"]);
  lab.remove(`${lab.home}/.codex/safe.config.toml`);
  const { code, stderr } = await lab.run(["hcom", "ask", "luna", "never", "--accept-endpoint"]);
  assert.deepEqual([code, lab.model.turns("never")], [2, []]);
  assert.match(stderr, /safe.config.toml, which does not exist/);
});

tmuxTest("a profile's own provider and hook work, also with full access", async (lab) => {
  const hook =
    `hooks.UserPromptSubmit = [{ hooks = [{ type = "command", command = "echo >>${lab.root}/hooked" }] }]`;
  lab.write(
    `${lab.home}/.codex/own.config.toml`,
    `model_provider = "own"\n${hook}
     [model_providers.own]\nname = "own"\nbase_url = "${lab.model.url}/own/v1"\nwire_api = "responses"`,
  );
  const plain = await assertTwin(lab, [
    "-p",
    "own",
    "--yolo",
    "--search",
    "--dangerously-bypass-hook-trust",
  ]);
  assert.deepEqual([plain.provider, hasServer(lab), lab.read("../hooked").length], [
    "own",
    false,
    7,
  ]);
});

tmuxTest("--add-dir adds to the configured folders, beside a sandbox flag", async (lab) => {
  configureCodex(lab, {}, `[sandbox_workspace_write]\nwritable_roots = ["${lab.root}/extra"]`);
  lab.write("../added/keep", "");
  const flags = [
    "-s",
    "workspace-write",
    "--add-dir",
    "../added",
    "-c",
    "sandbox_workspace_write.network_access=true",
  ];
  const { writes, connects } = await assertTwin(lab, flags, () => configureCodex(lab));
  assert.deepEqual([writes, connects], [["app", "added", "extra"], true]);
});

tmuxTest(
  "a read-only launch keeps its sandbox, provider and model over a wider config",
  async (lab) => {
    const flags = ["-s", "read-only", "-m", "mine", "-c", "model_reasoning_effort=high"];
    const { writes, provider, model } = await assertTwin(lab, flags, () => changeCodexConfig(lab));
    assert.deepEqual([writes, provider, model, hasServer(lab)], [[], "first", "mine", false]);
  },
);

tmuxTest(
  "full access gets a private server only while the config would keep it after /clear",
  async (lab) => {
    await assertTwin(lab, ["--yolo", "-c", 'model_provider="second"']);
    assert(!hasServer(lab));
    await openUi(lab, "codex", ["hcom", "codex", "--yolo"]);
    assert(hasServer(lab));
  },
);

tmuxTest(
  "a fork keeps its model's default effort, whatever the config has come to say",
  async (lab) => {
    const declined = 'notice.model_migrations={"gpt-5.5"="gpt-6-sol"}';
    const launch = ["hcom", "codex", "--as", "luna", "-m", "gpt-5.5", "-c", declined];
    const { effort } = await probePane(await openUi(lab, "codex", launch));
    configureCodex(lab, { model_reasoning_effort: "xhigh" });
    const fork = await probePane(await openUi(lab, "codex", ["hcom", "fork", "luna"]));
    assert.deepEqual([effort, fork.effort], ["medium", "medium"]);
  },
);

tmuxTest(
  "permissions that were chosen in an empty conversation never come back wider",
  async (lab) => {
    let pane = await openUi(lab, "codex", [
      "hcom",
      "codex",
      "--as",
      "luna",
      "-s",
      "workspace-write",
    ]);
    assert.deepEqual((await probePane(pane)).writes, ["app"]);
    await clear(pane, "codex");
    await running(lab, "luna", ({ transcript_path }) => transcript_path === null);
    await pane.submit("/permissions");
    await pane.keys((await pane.shows(/(\d)\. Read Only/))[1]);
    await running(lab, "luna", ({ permissions }) => permissions === null);
    for (const _ of ["one resume", "and the next"]) {
      await lab.ok(["hcom", "stop", "luna"]);
      pane = await openUi(lab, "codex", ["hcom", "resume", "luna"]);
    }
    assert.deepEqual((await probePane(pane)).writes, []);
  },
);
