/** Claude comes back in the mode that it was in, or in the narrowest one if nothing recorded that. */
import assert from "node:assert/strict";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import type { Pane } from "../lab/pane.ts";
import { openUi } from "../lab/probe.ts";
import { eventually } from "../lab/wait.ts";
import { agent, running } from "./agents.ts";

const launch = (lab: Lab, ...words: string[]) => openUi(lab, "claude", words);
const reported = (lab: Lab, mode: string) =>
  running(lab, "luna", ({ permissions }) => permissions === mode);

async function turn(pane: Pane) {
  const say = `said ${crypto.randomUUID().slice(0, 8)}`;
  await pane.submit(pane.lab.model.prompt({ say }));
  await pane.shows(say);
}

/** Whether a command that takes a prompt lets the model write a file unasked. */
async function edits(lab: Lab, words: string[]) {
  lab.remove("edited");
  const prompt = lab.model.prompt({
    tool: "Write",
    input: { file_path: `${lab.cwd}/edited`, content: "x" },
  });
  const { stderr } = await lab.ok([...words, prompt]);
  return [lab.read("edited") !== null, /narrowest, plan mode/.test(stderr)];
}

for (const [mode, shown] of [["plan", "plan mode on"], ["acceptEdits", "accept edits on"]]) {
  tmuxTest(`${mode} survives /clear, a stop and a resume`, async (lab) => {
    const pane = await launch(lab, "hcom", "claude", "--as", "luna", "--permission-mode", mode);
    await turn(pane);
    const before = await running(lab, "luna");
    await pane.submit("/clear");
    await running(
      lab,
      "luna",
      ({ session_id, resumable }) => resumable && session_id !== before.session_id,
    );
    await lab.ok(["hcom", "stop", "luna"]);
    await pane.exitCode();
    await (await launch(lab, "hcom", "resume", "luna")).shows(shown);
  });
}

tmuxTest("Shift-Tab to plan mode survives SIGKILL, which plain Claude loses", async (lab) => {
  const pane = await launch(
    lab,
    "hcom",
    "claude",
    "--as",
    "luna",
    "--permission-mode",
    "acceptEdits",
  );
  await turn(pane);
  await pane.keys("BTab");
  await reported(lab, "plan");
  const { pid, session_id } = await agent(lab, "luna");
  Deno.kill(pid, "SIGKILL");
  await pane.exitCode();

  const plain = await launch(lab, "claude", "--resume", session_id, "--fork-session");
  await plain.shows(/(accept edits|auto mode) on/);
  const fork = await launch(lab, "hcom", "fork", "luna");
  await fork.shows("plan mode on");
  lab.write(".claude/settings.json", { permissions: { defaultMode: "acceptEdits" } });
  // hcn keeps no state, so all that it knows is that the file does not say.
  assert.deepEqual(await edits(lab, ["hcn", "run", "claude", "--resume", session_id]), [
    false,
    true,
  ]);
});

tmuxTest(
  "a killed Claude that reported nothing comes back in plan mode, and hcom says why",
  async (lab) => {
    const pane = await launch(lab, "claude", "--permission-mode", "acceptEdits");
    await turn(pane);
    const [{ id }] = await eventually("the session", async () => {
      const { json } = await lab.ok(["hcn", "sessions", "--json"]);
      return json[0]?.model && json;
    });
    Deno.kill(lab.processes().find(({ command }) => command.startsWith("claude")).pid, "SIGKILL");
    await pane.exitCode();
    const { stdout, stderr } = await lab.ok(["hcom", "resume", id, "--terminal", "tmux"]);
    assert.match(stdout + stderr, /permissions plan[^]*narrowest, plan mode/);
  },
);

tmuxTest("a mode that plain Claude chose since then beats the one that hcom saw", async (lab) => {
  const pane = await launch(
    lab,
    "hcom",
    "claude",
    "--as",
    "luna",
    "--permission-mode",
    "acceptEdits",
  );
  await turn(pane);
  await reported(lab, "acceptEdits");
  const { session_id } = await agent(lab, "luna");
  await lab.ok(["hcom", "stop", "luna"]);
  assert.deepEqual(await edits(lab, ["hcom", "ask", "luna"]), [true, false]);
  await lab.ok(["claude", "-p", "--resume", session_id, "--permission-mode", "dontAsk", "hello"]);
  assert.deepEqual(await edits(lab, ["hcom", "ask", "luna"]), [false, false]);
});
