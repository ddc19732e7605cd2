import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";

const group = (command: string) => ({ hooks: [{ type: "command", command }] });
const guarded = (name: string) =>
  group(`cmd=\${HCOM:-hcom}; command -v "\${cmd%% *}" >/dev/null && exec $cmd ${name} || exit 0`);
const OWN = group("echo hcom preview >>own-hook-ran");

/** Leaves what the original hcom does, beside a hook of the user's own. */
function leaveHooks(lab: Lab) {
  const config = `${lab.home}/.codex/config.toml`;
  return [
    lab.write(`${lab.home}/.claude/settings.json`, {
      theme: "dark",
      hooks: {
        SessionStart: [group("${HCOM} sessionstart")],
        UserPromptSubmit: [guarded("userpromptsubmit"), OWN],
        PreToolUse: [guarded("pre")],
        PostToolUse: [group("uvx hcom post")],
        Stop: [guarded("poll")],
      },
      env: { HCOM: "hcom" },
    }),
    lab.write(`${lab.home}/.codex/hooks.json`, {
      hooks: {
        UserPromptSubmit: [group("hcom codex-userpromptsubmit")],
        PreToolUse: [group("hcom codex-pretooluse")],
        Stop: [group("hcom codex-stop")],
      },
    }),
    lab.write(config, `notify = ["hcom", "codex-notify"]\n${lab.read(config)}`),
    lab.write(
      `${lab.home}/.pi/agent/extensions/hcom.ts`,
      `import { execFileSync } from "node:child_process";
      export default () => void execFileSync("hcom", ["pi-start", "--session-id", "s"]);`,
    ),
  ];
}

const PLAIN = {
  claude: ["claude", "--allowedTools=Bash", "-p"],
  codex: ["codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"],
  pi: ["pi", "-p"],
};

/** The harnesses whose prompt and tool call both got through. */
async function working(lab: Lab) {
  const names = [];
  for (const [name, command] of Object.entries(PLAIN)) {
    lab.remove("acted");
    await lab.run([...command, lab.model.prompt({ shell: "touch acted" })]);
    if (lab.read("acted") !== null) names.push(name);
  }
  return names;
}

labTest(
  "the original hcom's hooks block nothing, and doctor's remedy removes them",
  async (lab) => {
    const config = lab.read(`${lab.home}/.codex/config.toml`);
    const files = leaveHooks(lab);
    assert.deepEqual([await working(lab), existsSync(lab.state)], [Object.keys(PLAIN), false]);

    // The control: an hcom that answers them with a usage error.
    lab.program("hcom", 'echo "$1" >>"$LAB_ROOT/calls"; echo usage >&2; exit 2');
    assert.deepEqual(await working(lab), []);

    await lab.ok(["foreman", "hooks", "add", "codex"]);
    const doctor = async () => (await lab.ok(["hcn", "doctor", "--json"])).json.checks;
    const about = (checks, name) => checks.find(({ subject }) => subject === name);
    const { detail, remedy } = about(await doctor(), "original hcom");
    assert.deepEqual(files.filter((file) => !detail.includes(file)), []);
    const before = files.map((file) => lab.read(file));
    await lab.ok(["sh", "-c", remedy]);
    const checks = await doctor();
    assert.deepEqual(["original hcom", "codex hook"].map((name) => about(checks, name).status), [
      "ok",
      "ok",
    ]);
    assert.deepEqual(files.map((file) => lab.read(`${file}.with-hcom`)), before);
    assert(lab.read(files[2]).startsWith(config));

    for (const file of [`${lab.root}/calls`, "own-hook-ran"]) lab.remove(file);
    assert.deepEqual(
      [await working(lab), lab.read(`${lab.root}/calls`), lab.read("own-hook-ran")],
      [Object.keys(PLAIN), null, "hcom preview\n"],
    );
  },
);

tmuxTest(
  "a hook's call is silent and reads its payload, but a person's slip fails",
  async (lab) => {
    for (const call of ["poll", "gemini-beforeagent", "copilot-agentstop"]) {
      const script = `head -c 30000000 /dev/zero | hcom ${call}`;
      const { stdout, stderr } = await lab.ok(["bash", "-o", "pipefail", "-c", script]);
      assert.equal(stdout + stderr, "");
    }
    // A plugin's call leaves stdin to the harness.
    const plugin = ["sh", "-c", "hcom opencode-read --name luna && cat"];
    assert.equal((await lab.ok(plugin, { stdin: "the harness's" })).stdout, "the harness's");
    for (const words of [["lst"], ["codex-start"], ["post", "hello"]]) {
      assert.equal((await lab.run(["hcom", ...words])).code, 2);
    }
    const pane = await lab.pane();
    await pane.start("hcom", "poll");
    assert.deepEqual([await pane.exitCode(), existsSync(lab.state)], [2, false]);
  },
);
