/** The portable flags and config keys, by what the model is sent, and the refusals. */
import assert from "node:assert/strict";
import { configureCodex } from "../lab/homes.ts";
import { type Lab, labTest } from "../lab/lab.ts";
import {
  addMcpServer,
  again,
  allowAll,
  PLAIN,
  project,
  refusal,
  run,
  sent,
  user,
  writers,
} from "./options.ts";

/** The marks that reached the model. */
const marks = async (lab: Lab, words: string[]) =>
  [...new Set((await sent(lab, words)).body.match(/(?<=MARK_)[a-z]+/g))].sort().join(" ");

const skill = (lab: Lab, folder: string, name: string) =>
  lab.write(
    `${lab.home}/${folder}/skills/${name}/SKILL.md`,
    `---\nname: ${name}\ndescription: MARK_${name}\n---\nDo it.`,
  );

for (const harness of ["claude", "codex", "pi"]) {
  labTest(`a system prompt reaches ${harness} as text, also on a resume`, async (lab) => {
    lab.write("notes.md", "the file's content");
    const texts = ["- say \"a\" = 'b' \\n $HOME\n\t# é 😀 '''", "@notes.md"];
    for (const [at, text] of texts.entries()) {
      const words = (at ? again : run)(harness, `--system-prompt=${text}`);
      const { body } = await sent(lab, words);
      assert(body.includes(JSON.stringify(text).slice(1, -1)), text);
      assert.doesNotMatch(body, /the file's content/);
      const { stdout } = await lab.ok(["hcn", "inspect", ...words.slice(2), "--argv", "hello"]);
      assert.doesNotMatch(stdout, /say|notes/);
    }
  });
}

labTest("one user's file serves three harnesses, each with the keys that it has", async (lab) => {
  user(lab, {
    appendSystemPrompt: "MARK_added",
    contextWindow: 50_000,
    memory: false,
    autonomy: false,
  });
  assert.equal(await marks(lab, run("claude")), "added");
  assert.equal(await marks(lab, again("claude", "--append-system-prompt", "MARK_new")), "new");
  assert.equal(await marks(lab, run("pi", "--system-prompt", "MARK_own")), "added own");
  assert.equal(await marks(lab, again("pi")), "");
  assert.equal(await marks(lab, run("codex")), "");
  user(lab, {
    toolsets: { Look: ["read", "web-search"] },
    toolMap: { pi: { "web-search": "grep" } },
  });
  project(lab, { toolsets: { look: ["shell"] } });
  assert.deepEqual((await sent(lab, again("pi", "--tools", "look"))).tools, ["grep", "read"]);
});

for (const harness of ["claude", "codex"]) {
  labTest(`--context-window makes ${harness} compact sooner`, async (lab) => {
    const compacts = async (words: string[]) => {
      await sent(lab, words, { shell: "ls" }, { shell: "ls", tokens: 95_000 });
      const [file] = (await lab.run([
        "grep",
        "-rlE",
        '"(compact_boundary|compacted)"',
        "--include=*.jsonl",
        lab.home,
      ])).stdout;
      return file !== undefined;
    };
    assert.equal(await compacts(PLAIN[harness]), false);
    assert.equal(await compacts(run(harness, "--context-window", "100000")), true);
  });
}

labTest("--no-memory keeps the harness's memory from the model", async (lab) => {
  const folder = lab.cwd.replace(/[^A-Za-z0-9]/g, "-");
  const memory = `${lab.home}/.claude/projects/${folder}/memory`;
  lab.write(`${memory}/MEMORY.md`, "MARK_memory");
  lab.write(`${lab.home}/.codex/memories/memory_summary.md`, "v1\nMARK_memory");
  configureCodex(lab, { "features.memories": true, "memories.generate_memories": false });
  for (const harness of ["claude", "codex"]) {
    assert.equal(await marks(lab, run(harness, "--no-memory")), "");
    assert.equal(await marks(lab, again(harness, "--no-memory")), "");
    assert.equal(await marks(lab, PLAIN[harness]), "memory");
  }
  const note = { tool: "Write", input: { file_path: `${memory}/note.md`, content: "x" } };
  await sent(lab, again("claude", "--no-memory"), note);
  assert.equal(lab.read(`${memory}/note.md`), null);
  await sent(lab, PLAIN.claude, note);
  assert.notEqual(lab.read(`${memory}/note.md`), null);
  lab.write(".claude/settings.json", { env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: "0" } });
  assert.match((await refusal(lab, run("claude", "--no-memory"))).message, /keep its memory on/);
});

labTest("Claude loads no more than it is asked to, and keeps the user's denials", async (lab) => {
  addMcpServer(lab);
  skill(lab, ".claude", "skill");
  lab.write("CLAUDE.md", "MARK_file");
  lab.write(
    `${lab.home}/.claude/agents/a.md`,
    "---\nname: a\ndescription: d\npermissionMode: acceptEdits\n---\nMARK_agent",
  );
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "echo MARK_hook" }] }] };
  lab.write(".claude/settings.json", { hooks });
  assert.equal(await marks(lab, PLAIN.claude), "file hook skill");
  assert.equal(await marks(lab, run("claude", "--no-skills", "--agent", "a")), "agent file hook");
  assert.equal(await marks(lab, run("claude", "--isolation", "tool-free")), "");
  assert.equal(await marks(lab, run("claude", "--no-extensions")), "");
  allowAll(lab, { permissions: { allow: ["Write", "mcp__lab__poke"], deny: ["Bash"] } });
  const { tools, wrote } = await writers(lab, again("claude", "--no-extensions"));
  assert.deepEqual([tools.includes("Bash"), wrote], [false, "tool"]);
});

labTest("Pi loads no more than it is asked to", async (lab) => {
  const extension = (path: string, mark: string) =>
    lab.write(
      path,
      `export default (pi) => pi.on("before_agent_start", ({ systemPrompt }) =>
        ({ systemPrompt: systemPrompt + " MARK_${mark}" }));`,
    );
  extension(`${lab.home}/.pi/agent/extensions/installed.js`, "installed");
  skill(lab, ".pi/agent", "one");
  skill(lab, ".agents", "two");
  lab.write("AGENTS.md", "MARK_file");
  assert.equal(await marks(lab, PLAIN.pi), "file installed one two");
  const [first, second] = ["first", "second"].map((name) => extension(`../${name} x.js`, name));
  const named = ["--no-extensions", "--extension", first, "--extension", second];
  assert.equal(
    await marks(lab, again("pi", ...named, "--skills", "two, ")),
    "file first second two",
  );
  assert.equal(await marks(lab, run("pi", "--no-skills", "--no-instruction-files")), "installed");
});

labTest(
  "an option that a harness lacks is refused with the harnesses that have it",
  async (lab) => {
    const cases = [
      [["codex", "--tools", "read"], "tools", "claude --tools,pi --tools"],
      [
        ["codex", "--no-write"],
        "write",
        "claude --disallowedTools,pi --exclude-tools,opencode a rule that denies edit",
      ],
      [["claude", "--tools", "list"], "tools", "pi ls"],
      [["claude", "--provider", "p"], "provider", "pi --provider,opencode --provider"],
      [["pi", "--sandbox", "read-only"], "sandbox", "codex --sandbox"],
      [["pi", "--max-steps", "3"], "maxSteps", "claude --max-turns"],
    ];
    for (const [words, name, offers] of cases) {
      const { issue, option, hint, supportedBy } = await refusal(lab, run(...words));
      assert.deepEqual(
        [
          issue,
          option,
          supportedBy.map(({ harness, spelling }) => `${harness} ${spelling}`).join(),
        ],
        ["unsupported-option", name, offers],
      );
      assert.match(hint, /\w.*\.$/);
    }
  },
);

labTest("a bad option or key is refused with its cause", async (lab) => {
  await sent(lab, PLAIN.claude);
  lab.write("notes.md", "x");
  configureCodex(lab, { model_instructions_file: `${lab.cwd}/notes.md` });
  const [invalid, rivals, grant] = [
    "invalid-option-value",
    "mutually-exclusive-options",
    "invalid-tool-grant",
  ];
  const cases = [
    [run("pi", "--tools", "bash"), "unknown-tool-name", /"bash".*native:NAME/],
    [run("pi", "--tools", "native:+bash"), "unknown-tool-name", /no tool/],
    [run("pi", "--tools", "native:*"), grant, /pattern/],
    [run("pi", "--tools", "shell", "--no-shell"), grant, /beyond --no-shell/],
    [run("claude", "--tools", "native:mcp__lab__poke"), grant, /MCP/],
    [run("pi", "--tools", "read", "--access", "read"), rivals, /--tools or --access/],
    [run("pi", "--no-shell", "--", "-xt", "ls"), rivals, /-xt after --/],
    [run("pi", "--no-shell", "--shell"), rivals, /not both/],
    [run("claude", "--isolation", "tool-free", "--", "--verbose"), rivals, /native arguments/],
    [run("codex", "--system-prompt", "x"), rivals, /model_instructions_file/],
    [again("claude", "--agent", "Plan"), "unsupported-on-resume", /--agent/],
    [again("claude", "--isolation", "tool-free"), "unsupported-on-resume", /--isolation/],
    [again("claude", "--saved-settings", "--no-shell"), invalid, /Remove --no-shell/],
    [run("pi", "--system-prompt", "notes.md"), invalid, /for a path/],
    [run("pi", "--append-system-prompt=--model"), invalid, /for a flag/],
    [run("pi", "--system-prompt", " "), invalid, /not blank/],
    [run("pi", "--extension", "notes.md"), invalid, /absolute path/],
    [run("pi", "--extension", lab.cwd), invalid, /of a file/],
    [run("pi", "--skills", "none"), invalid, /no skill none/],
    [run("claude", "--context-window", "5000"), invalid, /100000 to 1000000/],
    [run("claude", "--max-steps", "0"), invalid, /from 1 to/],
    [run("pi", "--tools", "shell"), grant, /beyond "tools" in/, { tools: ["read"] }],
    [run("pi", "--tools", "shell"), grant, /read access/, { access: "read" }],
    [again("claude", "--tools", "shell"), grant, /read access/, { access: "read" }],
    [run("codex"), "unsupported-option", /"tools" is a limit/, { tools: ["read"] }],
    [run("pi"), "unsupported-option", /"maxSteps" is a limit/, { maxSteps: 3 }],
    [run("pi"), invalid, /"systemPrompt" would change/, { systemPrompt: "x" }],
    [run("pi"), invalid, /"toolMap" would change/, { toolMap: { pi: { read: "bash" } } }],
    [run("pi"), invalid, /"tools" must be a list/, { tools: "read" }],
    [run("pi"), invalid, /"questions" must be none, ask or assume/, { questions: true }],
  ];
  for (const [words, issue, cause, keys = {}] of cases) {
    project(lab, keys);
    const failure = await refusal(lab, words);
    assert.equal(failure.issue, issue, failure.message);
    assert.match(failure.message, cause);
  }
  user(lab, { shell: false });
  project(lab, { shell: true });
  assert.match((await refusal(lab, run("pi"))).message, /"shell" would lift/);
});
