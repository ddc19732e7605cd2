/** What a stop ends, and what it leaves. */
import assert from "node:assert/strict";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { Pane } from "../lab/pane.ts";
import { claudeSession } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { agent, running } from "./agents.ts";

const CLAUDE = ["--permission-mode", "manual", "--allowedTools=Bash"];
/** A server that has left its session, and lost its parent, by the time the command returns. */
const detached = (seconds: number) =>
  `(perl -MPOSIX -e 'setsid; fork or exec "sleep", ${seconds}' </dev/null >/dev/null 2>&1; :)`;
const NEW_SERVER = "tmux -L own -f /dev/null new-session -d -s work";
const matching = (lab: Lab, pattern: RegExp) =>
  lab.processes().filter(({ command }) => pattern.test(command));
const appears = (lab: Lab, pattern: RegExp) =>
  eventually(`${pattern} to run`, () => matching(lab, pattern)[0]);
const sleepers = (lab: Lab) =>
  matching(lab, /^sleep 6\d\d$/).map(({ command }) => Number(command.slice(6))).sort();

/** Starts a UI in a pane, and returns once it has run `shell`. */
async function inPane(lab: Lab, words: string[], shell: string) {
  const say = `done ${crypto.randomUUID().slice(0, 8)}`;
  const prompt = lab.model.prompt({ shell }, { say });
  const pane = await lab.pane();
  await pane.start(...words, "--", prompt);
  await pane.shows(say);
  return pane;
}

/** The user opens a window in the server that the agent started, and detaches a job there. */
async function useServer(lab: Lab) {
  await lab.tmux("-L", "own", "new-window", "-d", `${detached(602)}; exec sleep 603`);
  await Promise.all([601, 602, 603].map((n) => appears(lab, new RegExp(`^sleep ${n}`))));
  return (await lab.tmux("-L", "own", "display", "-p", "#{pid}")).trim();
}

for (const [harness, flags] of [["claude", CLAUDE], ["codex", ["--yolo"]], ["pi", []]]) {
  tmuxTest(
    `${harness}: a stop leaves the agent's tmux server, and who works there`,
    async (lab) => {
      const pane = await inPane(
        lab,
        ["hcom", harness, "--as", "luna", ...flags],
        `${detached(601)}; ${NEW_SERVER}`,
      );
      const luna = await running(lab, "luna");
      const server = await useServer(lab);
      await lab.tmux("-L", "own", "new-window", "-d", "-c", lab.cwd, "hcom claude --as nova");
      const nova = await running(lab, "nova");

      const { stdout, stderr } = await lab.ok(["hcom", "stop", "luna"]);
      await pane.exitCode();
      assert.equal(stdout, "luna: stopped\n");
      assert.match(stderr, new RegExp(`serve others.* ${server} \\(tmux`));
      assert.deepEqual(sleepers(lab), [602, 603]);
      const pids = () => lab.processes().map(({ pid }) => pid);
      assert.deepEqual([pids().includes(luna.pid), pids().includes(nova.pid)], [false, true]);

      // The second agent has the first one's mark too, and is still its own to stop.
      await lab.ok(["hcom", "stop", "nova"]);
      assert.deepEqual([pids().includes(nova.pid), sleepers(lab)], [false, [602, 603]]);
    },
  );
}

for (const how of ["hcn run", "hcn interactive"]) {
  tmuxTest(`${how}: a signal leaves a tmux server and another agent`, async (lab) => {
    lab.write(`${lab.home}/.claude/settings.json`, { permissions: { allow: ["Bash"] } });
    const id = await claudeSession(lab);
    await lab.ok(["sh", "-c", "hcom start --as nova; :"], { env: { CLAUDE_CODE_SESSION_ID: id } });
    lab.model.when("think on", [HANG]);
    // Without its caller's variables the ask is the person's, which nothing holds up.
    const ask =
      `(env -u CLAUDE_CODE_SESSION_ID -u CLAUDE_PID perl -MPOSIX -e 'setsid; exec @ARGV' hcom ask nova 'think on' >/dev/null 2>&1 &)`;
    const prompt = lab.model.prompt({ shell: `${detached(601)}; ${NEW_SERVER}; ${ask}` }, HANG);
    const pane = await Pane.open(lab);
    if (how === "hcn run") await pane.start("hcn", "run", "claude", prompt);
    else {
      await pane.start(
        ...["bash", "-c", 'exec "$@" 3> >(cat >control)', "bash", "hcn", "interactive", "claude"],
        ...["--interface", "claude-cli", "--launch-id", crypto.randomUUID(), "--control-fd", "3"],
        ...["--resume", await claudeSession(lab), "--cwd", lab.cwd, "--startup-prompt", prompt],
      );
    }
    await Promise.all([lab.model.request(prompt, 1), lab.model.request("think on")]);
    const server = await useServer(lab);
    const nova = await running(lab, "nova");

    Deno.kill((await appears(lab, /hcn\.ts/)).pid, "SIGTERM");
    await pane.exitCode();
    assert.match(await pane.screen(), new RegExp(`(still running|were left):.* ${server}\\b`));
    assert.deepEqual(sleepers(lab), [602, 603]);
    assert.deepEqual(matching(lab, /^\S*claude\S* /).map(({ pid }) => pid), [nova.pid]);
    assert.equal(matching(lab, /hcom\.ts ask/).length, 1);
    if (how === "hcn interactive") assert.match(lab.read("control"), /"cleanupComplete":false/);
  });
}

tmuxTest("a stop leaves Codex's daemon and updater, and Claude's daemon", async (lab) => {
  await inPane(
    lab,
    ["hcom", "claude", "--as", "luna", ...CLAUDE],
    `${detached(601)}; codex app-server daemon start; claude --bg hello`,
  );
  const daemons = await Promise.all(
    [/--managed-daemon/, /pid-update-loop/, /daemon run/].map((name) => appears(lab, name)),
  );
  const { stderr } = await lab.ok(["hcom", "stop", "luna"]);
  for (const { pid, command } of daemons) {
    assert(lab.processes().some((now) => now.pid === pid), command);
    assert.match(stderr, new RegExp(`\\b${pid} \\(`));
  }
  assert.deepEqual(sleepers(lab), []);
});

tmuxTest("a stop ends what a killed harness left behind, and nobody else's", async (lab) => {
  // The control: the plain harness's server outlives it too.
  await inPane(lab, ["claude", ...CLAUDE], detached(600));
  Deno.kill((await appears(lab, /^claude /)).pid, "SIGKILL");

  const crash = async (words: string[], { launcherToo = false } = {}) => {
    await inPane(lab, ["hcom", ...words], detached(601));
    const { pid } = await running(lab, "luna");
    if (launcherToo) Deno.kill((await appears(lab, /hcom\.ts (claude|resume)/)).pid, "SIGKILL");
    Deno.kill(pid, "SIGKILL");
    await eventually("its end", async () => (await agent(lab, "luna")).status === "inactive");
    await lab.ok(["hcom", "events"]);
    assert.deepEqual(sleepers(lab), [600, 601]);
  };
  await crash(["claude", "--as", "luna", ...CLAUDE]);
  assert.match((await lab.ok(["hcom", "stop", "luna"])).stderr, /left behind: \d+ \(sleep\)/);
  assert.deepEqual(sleepers(lab), [600]);

  await crash(["resume", "luna"], { launcherToo: true });
  await lab.ok(["hcom", "stop", "all"]);
  assert.deepEqual(sleepers(lab), [600]);

  await crash(["resume", "luna"]);
  await inPane(lab, ["hcom", "resume", "luna"], detached(602));
  await lab.ok(["hcom", "stop", "luna"]);
  assert.deepEqual(sleepers(lab), [600]);
});

labTest("a timeout ends the harness even if no process can be read, and says so", async (lab) => {
  lab.program("cat", "exit 1");
  const words = ["hcn", "run", "claude", "--json", "--timeout", "2", lab.model.prompt(HANG)];
  const { events, last } = await lab.run(words);
  assert.equal(last.failure.class, "timeout");
  assert(events.some(({ kind, message }) => kind === "warning" && /cannot be read/.test(message)));
  await lab.noProcessLeft(/claude/);
});
