/** Each portable flag that promises a limit, against a model that tries to get past it. */
import assert from "node:assert/strict";
import { configureCodex, configurePi } from "../lab/homes.ts";
import { type Lab, labTest, needs } from "../lab/lab.ts";
import { probeCommand } from "../lab/probe.ts";
import { claudeSession, codexSession, piSession, sessionFile } from "../lab/sessions.ts";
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

const wrote = async (lab: Lab, words: string[]) => (await writers(lab, words)).wrote;

labTest("Claude is held to its tools, whatever its settings allow", async (lab) => {
  addMcpServer(lab);
  allowAll(lab);
  assert.equal(await wrote(lab, PLAIN.claude), "tool shell mcp subagent monitor");
  assert.deepEqual(await writers(lab, run("claude", "--tools", " Read, SUBAGENT,")), {
    tools: ["Agent", "Read"],
    wrote: "",
  });
  assert.equal(await wrote(lab, again("claude")), "");
  assert.equal(await wrote(lab, run("claude", "--no-shell")), "tool mcp");
  assert.equal(await wrote(lab, run("claude", "--no-write")), "shell mcp subagent monitor");
  const both = ["--exclude-tools", "shell,write", "--exclude-tools", "native:mcp__*"];
  assert.equal(await wrote(lab, run("claude", ...both)), "");
  user(lab, { access: "read" });
  assert.deepEqual(await writers(lab, run("claude", "--isolation", "tool-free")), {
    tools: [],
    wrote: "",
  });
});

labTest("only a tool that the caller names runs unasked in Claude", async (lab) => {
  assert.equal(await wrote(lab, run("claude", "--tools", "write,shell")), "tool shell");
  assert.deepEqual(await writers(lab, again("claude", "--tools", "write")), {
    tools: ["Write"],
    wrote: "tool",
  });
  assert.match((await refusal(lab, again("claude", "--tools", "shell"))).message, /lacks Bash/);
  project(lab, { tools: ["read", "list", "write", "shell"], toolsets: { review: ["shell"] } });
  assert.deepEqual(await writers(lab, again("claude")), { tools: ["Write"], wrote: "" });
  assert.deepEqual(await writers(lab, run("claude")), {
    tools: ["Bash", "Read", "Write"],
    wrote: "",
  });
  assert.deepEqual(await writers(lab, run("claude", "--tools", "review,write")), {
    tools: ["Bash", "Write"],
    wrote: "tool",
  });
});

labTest("a tool that Claude keeps on a resume works without the others", async (lab) => {
  lab.write("notes.txt", "a needle here");
  await claudeSession(lab);
  const prompt = lab.model.prompt({ tool: "Grep", input: { pattern: "needle" } });
  await lab.ok([...again("claude", "--tools", "grep"), prompt]);
  assert.match((await lab.model.request(prompt, 1)).results[0], /notes\.txt/);
});

labTest("--tools does not let Claude out of its sandbox (needs bwrap and socat)", async (lab) => {
  const escape = { tool: "Write", input: { file_path: `${lab.root}/outside/file`, content: "x" } };
  await sent(lab, run("claude", "--access", "write", "--no-extensions"));
  await sent(lab, again("claude", "--tools", "write,shell"), escape, {
    shell: "touch ../outside/file",
  });
  user(lab, { access: "write" });
  await sent(lab, run("claude", "--tools", "write"), escape);
  assert.equal(lab.read("../outside/file"), null);
}, needs("bwrap", "socat"));

labTest("Pi is held to its tools, also from a script and on a resume", async (lab) => {
  addMcpServer(lab);
  assert.equal(await wrote(lab, PLAIN.pi), "tool shell mcp script");
  assert.equal(await wrote(lab, again("pi", "--no-shell", "--no-write")), "mcp");
  assert.equal(await wrote(lab, run("pi", "--exclude-tools", "shell,native:mcp__*")), "tool");
  assert.deepEqual(await writers(lab, run("pi", "--tools", "glob,list,native:codemode")), {
    tools: ["codemode", "find", "ls"],
    wrote: "",
  });
  const none = { tools: [], wrote: "" };
  assert.deepEqual(await writers(lab, run("pi", "--no-tools", "--access", "read")), none);
  assert.deepEqual(await writers(lab, run("pi", "--tools", "")), none);
});

labTest("a project's tools give Pi none that its session or settings lack", async (lab) => {
  await piSession(lab, ["--tools", "read,ls,write"]);
  project(lab, { tools: ["read", "list", "shell", "web-search"] });
  assert.deepEqual(await writers(lab, again("pi")), { tools: ["ls", "read"], wrote: "" });
  assert.deepEqual(await writers(lab, again("pi", "--saved-settings", "--access", "write")), {
    tools: ["ls", "read"],
    wrote: "",
  });
  configurePi(lab, undefined, {
    defaultProvider: "first",
    defaultModel: "alpha",
    defaultTools: ["-bash"],
  });
  assert.deepEqual(await writers(lab, run("pi")), { tools: ["ls", "read"], wrote: "" });
  assert.equal(await wrote(lab, run("pi", "--tools", "shell")), "shell");
});

labTest("--no-shell leaves Codex and its subagents no way to run a command", async (lab) => {
  const tries = async (words: string[]) => {
    ["by-shell", "by-subagent"].forEach((file) => lab.remove(file));
    const message = lab.model.prompt({ shell: "touch by-subagent" });
    const prompt = lab.model.prompt();
    lab.model.when(prompt, () => [
      { shell: "touch by-shell" },
      { tool: "spawn_agent", namespace: "multi_agent_v1", input: { message } },
      { after: lab.model.request(message, 1) },
    ]);
    await lab.ok([...words, prompt]);
    return ["by-shell", "by-subagent"].filter((file) => lab.read(file) !== null);
  };
  assert.deepEqual(await tries(PLAIN.codex), ["by-shell", "by-subagent"]);
  assert.deepEqual(await tries(again("codex", "--no-shell")), []);
  project(lab, { shell: false });
  assert.deepEqual(await tries(run("codex")), []);
  assert.equal((await tries(run("codex", "--shell"))).length, 2);
});

labTest("Codex's --autonomy is --yolo, and --no-autonomy takes it back", async (lab) => {
  const reach = async (words: string[]) => (await probeCommand(lab, words)).writes.join(" ");
  const policy = async (id: string) =>
    lab.read(await sessionFile(lab, id)).match(/"approval_policy":"[\w-]+"/g).at(-1);
  configureCodex(lab, { default_permissions: ":read-only", approval_policy: "on-request" });
  const full = await reach([...PLAIN.codex, "--yolo"]);
  assert.equal(full, "app added extra outside");
  const [yolo, id] = [await codexSession(lab, ["--yolo"]), await codexSession(lab)];
  assert.equal(await reach(run("codex", "--resume", id, "--autonomy")), full);
  assert.equal(await policy(id), await policy(yolo));
  assert.equal(await reach(run("codex", "--resume", id, "--no-autonomy")), "app");
  user(lab, { autonomy: true });
  assert.equal(await reach(run("codex")), full);
  assert.equal(await reach(run("codex", "--access", "read")), "");
  project(lab, { autonomy: false });
  assert.equal(await reach(run("codex")), "");
  assert.equal(await reach(run("codex", "--resume", yolo)), "app");
});

labTest("Claude's --autonomy is its own flag, and gives a session no tool back", async (lab) => {
  await claudeSession(lab, ["--tools", "Read,Write"]);
  if (Deno.uid() === 0) {
    const { code, stderr } = await lab.run([...again("claude", "--autonomy"), "never"]);
    assert.deepEqual([code, lab.model.turns("never")], [1, []]);
    assert.match(stderr, /--dangerously-skip-permissions cannot be used with root/);
  } else assert.equal(await wrote(lab, again("claude", "--autonomy")), "tool");
  lab.write(`${lab.home}/.claude/settings.json`, {
    permissions: { defaultMode: "bypassPermissions" },
  });
  assert.equal(await wrote(lab, run("claude", "--no-autonomy")), "");
});

labTest("--max-steps stops Claude, and the lowest of the files' holds", async (lab) => {
  const steps = async (words: string[]) => {
    const prompt = lab.model.prompt(...Array(5).fill({ shell: "ls" }));
    const { code } = await lab.run([...words, prompt]);
    return [code, lab.model.requests.all.filter((one) => one.prompt.includes(prompt)).length];
  };
  assert.deepEqual(await steps(run("claude", "--max-steps", "2")), [1, 2]);
  user(lab, { maxSteps: 1 });
  project(lab, { maxSteps: 3 });
  assert.deepEqual(await steps(again("claude")), [1, 3]);
  assert.deepEqual(await steps(run("claude")), [1, 1]);
});

labTest("a later resume with no flag regains no tool", async (lab) => {
  addMcpServer(lab);
  allowAll(lab);
  await sent(lab, run("claude", "--tools", "write,shell"));
  await sent(lab, again("claude", "--tools", "write"));
  await sent(lab, again("claude"));
  assert.equal(await wrote(lab, again("claude")), "tool");
  for (const limit of [["--tools", "read"], ["--access", "read"]]) {
    await sent(lab, run("pi", ...limit));
    assert.equal(await wrote(lab, again("pi")), "");
  }
});
