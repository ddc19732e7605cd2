/** What is particular to OpenCode's UI. */
import assert from "node:assert/strict";
import { configureOpenCode } from "../lab/homes.ts";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import { openUi, probePane } from "../lab/probe.ts";
import { openCodeSession, SAVED, settingsOf } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { talk } from "../reset/launched.ts";
import { running } from "./agents.ts";

const LAUNCH = ["hcom", "opencode", "--as", "luna"];

/** OpenCode shows an input box before it has made the fork, and drops what is typed there. */
async function openFork(lab: Lab, words: string[]) {
  const pane = await openUi(lab, "opencode", words);
  await pane.shows(/\(fork #\d\)[^]*▣/);
  return pane;
}

tmuxTest("opencode: OPENCODE_PERMISSION comes back without the variable", async (lab) => {
  const rules = `OPENCODE_PERMISSION={"bash":{"touch *":"deny"}}`;
  await talk(await openUi(lab, "opencode", ["env", rules, ...LAUNCH]));
  const { session_id } = await running(lab, "luna");
  await lab.ok(["hcom", "stop", "luna"]);
  const touching = (name: string) => lab.model.prompt({ shell: `touch ${name}` }, { say: "tried" });
  await lab.ok(["hcom", "ask", "luna", touching("asked")]);
  const pane = await openFork(lab, ["hcom", "fork", "luna", "--as", "nova"]);
  const prompt = touching("forked");
  await pane.submit(prompt);
  await lab.model.request(prompt, 1);
  await lab.ok(["opencode", "run", "-s", session_id, touching("plain")]);
  assert.deepEqual(["asked", "forked", "plain"].map((name) => lab.read(name)), [null, null, ""]);
});

tmuxTest("opencode: a fork keeps the session's own rules, and its variant", async (lab) => {
  const id = await openCodeSession(lab);
  const offered = async (words: string[]) => await probePane(await openFork(lab, words));
  // A run denies the tool for questions, and saves that with its session.
  const forked = await offered(["hcom", "fork", id, "--as", "luna"]);
  assert.deepEqual([settingsOf(forked), forked.tools.includes("question")], [
    SAVED.opencode,
    false,
  ]);
  assert((await offered(["opencode", "-s", id, "--fork"])).tools.includes("question"));
});

tmuxTest("opencode: the user's plugins load, no file changes, and no port opens", async (lab) => {
  const marking = (name: string) =>
    `require("node:fs").writeFileSync(${JSON.stringify(`${lab.cwd}/${name}`)}, "")`;
  const server = (name: string) =>
    lab.write(`../${name}.js`, `export const own = async () => (${marking(name)}, {});`);
  lab.write("../ui.js", `export default { id: "own", tui: async () => ${marking("ui")} };`);
  configureOpenCode(lab, { plugin: [server("configured")], server: { mdns: true } });
  const files = [
    `${lab.home}/.config/opencode/opencode.json`,
    lab.write("../tui.json", { plugin: ["./ui.js"] }),
  ];
  const before = files.map((file) => lab.read(file));
  const inline = `OPENCODE_CONFIG_CONTENT=${JSON.stringify({ plugin: [server("inline")] })}`;
  await talk(
    await openUi(lab, "opencode", ["env", inline, `OPENCODE_TUI_CONFIG=${files[1]}`, ...LAUNCH]),
  );
  const { pid } = await running(lab, "luna");
  assert.deepEqual(["configured", "inline", "ui"].map((name) => lab.read(name)), ["", "", ""]);
  assert.deepEqual(files.map((file) => lab.read(file)), before);

  const { stdout: open } = await lab.run(["ls", "-l", `/proc/${pid}/fd`]);
  const listening = ["tcp", "tcp6"].flatMap((name) => lab.read(`/proc/net/${name}`).split("\n"))
    .map((line) => line.trim().split(/ +/)).filter((row) => row[3] === "0A");
  assert(listening.length > 0 && open.includes("opencode.db"));
  assert.deepEqual(listening.filter((row) => open.includes(`socket:[${row[9]}]`)), []);
});

tmuxTest("opencode: hcom approve answers the UI's dialog", async (lab) => {
  configureOpenCode(lab, { permission: { bash: "ask" } });
  const pane = await openUi(lab, "opencode", LAUNCH);
  for (const choice of ["deny", "once"]) {
    await pane.submit(lab.model.prompt({ shell: `touch ${choice}` }));
    const { requestId, details } = await eventually(
      "the request",
      async () => (await lab.ok(["hcom", "approvals", "--json"])).json[0],
    );
    assert.match(details, new RegExp(`touch ${choice}`));
    await lab.ok(["hcom", "approve", requestId, choice]);
    await running(lab, "luna", ({ activity }) => activity === "idle");
    assert.equal(lab.read(choice) !== null, choice === "once");
    assert.doesNotMatch(await pane.screen(), /Allow once/);
  }
});

tmuxTest(
  "opencode: a launch with an agent or a model that it lacks sends no prompt",
  async (lab) => {
    for (const [flag, value] of [["--agent", "plna"], ["--model", "first/betta"]]) {
      const pane = await lab.pane();
      await pane.start(...LAUNCH, flag, value, "hi");
      await pane.shows(new RegExp(`does not have the \\w+ ${value} here.*${flag}[^]*exit=1`));
    }
    assert.equal(lab.model.requests.all.length, 0);
  },
);

tmuxTest(
  "opencode: --effort holds from the launch, and --dir and --agent change it",
  async (lab) => {
    const pane = await openUi(lab, "opencode", [
      ...LAUNCH,
      "--agent",
      "plan",
      "--effort",
      "high",
      "hi",
    ]);
    assert.equal((await lab.model.request("hi")).effort, "high");
    await pane.shows(/ok[^]*▣/);
    await lab.ok(["hcom", "stop", "luna"]);
    // A wider agent would stay in the session after the one response that it was asked for.
    const before = lab.model.requests.all.length;
    const lent = await lab.run(["hcom", "ask", "luna", "--agent", "build", "write it"]);
    assert.notEqual(lent.code, 0);
    assert.match(lent.stderr, /cannot last for one response only.*hcom resume NAME --agent build/s);
    assert.equal(lab.model.requests.all.length, before);
    const edit = { tool: "write", input: { filePath: "early", content: "" } };
    await lab.ok(["hcom", "ask", "luna", lab.model.prompt(edit)]);
    assert.equal(lab.read("early"), null);
    const moved = `${lab.root}/moved`;
    Deno.renameSync(lab.cwd, moved);
    const write = { tool: "write", input: { filePath: "written", content: "" } };
    const prompt = lab.model.prompt({ shell: "touch made" }, write);
    const changes = ["--dir", moved, "--agent", "build", "--terminal", "tmux"];
    await lab.ok(["hcom", "resume", "luna", ...changes, prompt], { cwd: moved });
    assert.equal((await lab.model.request(prompt, 2)).effort, "high");
    Deno.mkdirSync(lab.cwd);
    assert.deepEqual([lab.read(`${moved}/made`), lab.read(`${moved}/written`)], ["", ""]);
    await running(
      lab,
      "luna",
      ({ directory, activity }) => directory === moved && activity === "idle",
    );
  },
);
