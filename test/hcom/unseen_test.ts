/** A look that fails, or cannot see, is "unknown" and changes nothing. */
import assert from "node:assert/strict";
import { hostProgram, type Lab, labTest, needs } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { claudeSession } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { foremanTest } from "../reset/foreman.ts";
import { agent, running, sql } from "./agents.ts";

const UNSHARE = Deno.uid() === 0 ? ["unshare"] : ["unshare", "-r"];
const SANDBOX = [...UNSHARE, "-pf", "--mount-proc"];
/** Only root may mount it. The new user namespace then takes away root's right to see all. */
const HIDEPID = [
  "unshare",
  "-m",
  "sh",
  "-c",
  'mount -t proc -o hidepid=2,gid=9 proc /proc && exec unshare -r "$@"',
  "sh",
];
const NAMESPACES = hostProgram("unshare") &&
  new Deno.Command("unshare", { args: [...SANDBOX.slice(1), "true"] }).outputSync().success;

function namespaceTest(name: string, body: (lab: Lab) => Promise<void>) {
  labTest(`${name} (needs unshare)`, body, NAMESPACES ? {} : needs("PID namespaces"));
}

/** A stopped agent named luna, on a session that the real Claude wrote. */
async function luna(lab: Lab) {
  const env = { CLAUDE_CODE_SESSION_ID: await claudeSession(lab) };
  await lab.ok(["sh", "-c", "hcom start --as luna; :"], { env });
  await lab.ok(["hcom", "events"]);
}

/** The words that run a command with one of the system's programs replaced. */
function withBroken(lab: Lab, name: string, script: string) {
  const folder = Deno.makeTempDirSync({ dir: lab.root });
  Deno.writeTextFileSync(`${folder}/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return ["env", `PATH=${folder}:${lab.env.PATH}`];
}

/** Takes from every row what says where its processes were seen from, as schema 1 first had it. */
function forgetNamespaces(lab: Lab) {
  sql(
    lab,
    `UPDATE instances SET process = json_remove(process, '$.namespace'),
     launcher = json_remove(launcher, '$.namespace')`,
  );
}

namespaceTest("a command that cannot see a live agent leaves it as it is", async (lab) => {
  await luna(lab);
  const prompt = lab.model.prompt({ shell: "touch ../outside/f" });
  const asking = lab.spawn(["hcom", "ask", "luna", prompt, "--json"]);
  const { requestId } = await asking.event("approval-request");
  const { pid } = await running(lab, "luna");
  const assertBlind = async (prefix: string[]) => {
    const before = lab.read(`${lab.state}/baton.db`);
    const hcom = (...args: string[]) => lab.run([...prefix, "hcom", ...args]);
    const where = prefix.join(" ");
    assert.equal((await hcom("list", "--json")).json[0].status, "unknown", where);
    assert.notEqual((await hcom("events")).last.data.action, "stopped", where);
    assert.equal((await hcom("approvals", "--json")).json.length, 1, where);
    assert.match((await hcom("approve", requestId, "once")).stdout, /process-unseen/, where);
    assert.match((await hcom("stop", "luna")).stderr, /process-unseen/, where);
    assert.match((await hcom("ask", "luna", "a second writer")).stderr, /process-unseen/, where);
    assert.equal(lab.read(`${lab.state}/baton.db`), before, where);
  };
  for (
    const prefix of [
      SANDBOX,
      [...UNSHARE, "-pf"],
      ...Deno.uid() === 0 ? [HIDEPID] : [],
      withBroken(lab, "cat", "exit 1"),
      withBroken(lab, "cat", '/bin/cat "$@" | head -n 2'),
      withBroken(lab, "cat", '/bin/cat "$1" "$2" /proc/self/status'),
    ]
  ) await assertBlind(prefix);
  forgetNamespaces(lab);
  await assertBlind(SANDBOX);

  assert(lab.processes().some((one) => one.pid === pid));
  assert.deepEqual([lab.model.turns("a second writer"), lab.read("../outside/f")], [[], null]);
  await lab.ok(["hcom", "approve", requestId, "once"]);
  assert.deepEqual([(await asking.done).code, lab.read("../outside/f")], [0, ""]);
});

namespaceTest("from Codex's own sandbox, another agent is unknown", async (lab) => {
  await luna(lab);
  const prompt = lab.model.prompt(HANG);
  lab.spawn(["hcom", "ask", "luna", prompt]);
  await lab.model.request(prompt);
  const look = lab.model.prompt({ shell: "hcom events >/dev/null; hcom list" });
  const flags = ["--skip-git-repo-check", "-s", "workspace-write", "--add-dir", lab.state];
  await lab.ok(["codex", "exec", ...flags, "--", look]);
  assert.match((await lab.model.request(look, 1)).results[0], /luna +claude +unknown/);
  assert.equal((await agent(lab, "luna")).status, "active");
});

labTest("a stop whose search fails does not say that the agent has stopped", async (lab) => {
  await luna(lab);
  const prompt = lab.model.prompt(HANG);
  lab.spawn(["hcom", "ask", "luna", prompt]);
  await lab.model.request(prompt);
  for (const name of Deno.build.os === "linux" ? ["grep", "ls"] : ["ps"]) {
    const { stderr } = await lab.run([...withBroken(lab, name, "exit 2"), "hcom", "stop", "luna"]);
    assert.match(stderr, /process-unseen/);
    assert.equal((await agent(lab, "luna")).status, "active");
  }
});

namespaceTest("an agent inside a namespace is alive from outside, until it is not", async (lab) => {
  await luna(lab);
  const prompt = lab.model.prompt(HANG);
  lab.spawn([...SANDBOX, "hcom", "ask", "luna", prompt]);
  await lab.model.request(prompt);
  const { pid } = await running(lab, "luna");
  assert.match(lab.processes().find((one) => one.pid === pid).command, /claude/);
  assert.match((await lab.run(["hcom", "ask", "luna", "a second writer"])).stderr, /name-in-use/);
  await lab.ok(["hcom", "stop", "luna"]);
  await lab.noProcessLeft(/./, 5000);

  // As when a container is restarted: from the next one, only the user can tell.
  const next = lab.model.prompt(HANG);
  lab.spawn([...SANDBOX, "hcom", "ask", "luna", next]);
  await lab.model.request(next);
  for (const { pid } of lab.processes().reverse().slice(-2)) Deno.kill(pid, "SIGKILL");
  await lab.noProcessLeft(/./, 5000);
  // The kernel may give the next namespace the same number, which would prove the end.
  sql(
    lab,
    `UPDATE instances SET process = json_set(process, '$.namespace', '1'),
     launcher = json_set(launcher, '$.namespace', '1')`,
  );
  const isOutermost = Deno.readLinkSync("/proc/self/ns/pid") === "pid:[4026531836]";
  assert.equal((await agent(lab, "luna")).status, isOutermost ? "inactive" : "unknown");
  assert.match((await lab.run([...SANDBOX, "hcom", "stop", "luna"])).stderr, /--gone/);
  await lab.ok([...SANDBOX, "hcom", "stop", "luna", "--gone"]);
  await lab.ok([...SANDBOX, "hcom", "ask", "luna", "go on"]);
  assert.deepEqual([lab.model.turns("go on").length, lab.model.turns("second writer")], [1, []]);
});

labTest("after a crash, a row that names no namespace resumes", async (lab) => {
  await luna(lab);
  const prompt = lab.model.prompt(HANG);
  lab.spawn(["hcom", "ask", "luna", prompt]);
  await lab.model.request(prompt);
  forgetNamespaces(lab);
  assert.equal((await agent(lab, "luna")).status, "active");
  for (const { pid } of lab.processes()) Deno.kill(pid, "SIGKILL");
  await lab.noProcessLeft(/./, 5000);
  await lab.ok(["hcom", "ask", "luna", "go on"]);
  assert.equal(lab.model.turns("go on").length, 1);
});

namespaceTest("a harness cannot join from inside its own sandbox", async (lab) => {
  const env = { CLAUDE_CODE_SESSION_ID: await claudeSession(lab) };
  const { stderr } = await lab.run([...SANDBOX, "sh", "-c", "hcom start; :"], { env });
  assert.match(stderr, /process-unseen/);
  assert.deepEqual(sql(lab, "SELECT * FROM principals"), []);
});

if (NAMESPACES) {
  foremanTest("a reset is not closed from a sandbox", "claude", {}, async (foreman, lab) => {
    const turn = Promise.withResolvers<void>();
    const { stow } = await foreman.reset({ after: turn.promise });
    await eventually("its pins", async () => (await foreman.status(stow)).foreground);
    const inside = (command: string) =>
      lab.run([...SANDBOX, "sh", "-c", `foreman ${command} --pane ${foreman.id}; :`]);
    const { status, route } = (await inside("reset-status")).json;
    assert.deepEqual([status, route], ["delivering", "unknown"]);
    assert.match((await inside("reset-abandon")).stderr, /process_still_alive/);
    assert.match((await inside("reset-reconcile --outcome failed")).stderr, /reconcile_refused/);
    turn.resolve();
    await foreman.delivered(stow);
    assert.equal(foreman.continuations(stow).length, 1);
  });
}
