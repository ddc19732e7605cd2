import assert from "node:assert/strict";
import { agent, sql } from "../hcom/agents.ts";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { READY } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { CAPTURE, Foreman, foremanTest, OPENING } from "./foreman.ts";

const CLAUDE = ["claude", "--permission-mode", "manual", "--allowedTools=Bash"];
const records = (lab: Lab, id: string) => sql(lab, "SELECT * FROM records WHERE foreman = ?", id);
const jsonIn = (text: string) => JSON.parse(/^\{.*\}$/m.exec(text)?.[0] ?? assert.fail(text));
const bind = async (foreman: Foreman, flags = "") =>
  jsonIn(await foreman.tool(`foreman bind ${flags} 2>&1; :`));

function stowFile(lab: Lab, capture: string) {
  const required_reads = [lab.write("theirs.md", "")];
  return lab.write("theirs.json", {
    id: "s1",
    capture,
    unresolved_work: [],
    gaps: [],
    required_reads,
  });
}

/** Ends the lab's tmux server, so that the next pane is `%0` again. */
async function restartTmux(lab: Lab) {
  await lab.tmux("kill-server");
  await lab.noProcessLeft(/^(tmux|claude)|vendor\S*codex (?!app-server)/, 20_000);
}

/** Starts Claude in another folder than the first foreman's. */
function claudeElsewhere(lab: Lab) {
  const [folder, file] = [`${lab.root}/outside`, `${lab.home}/.claude.json`];
  const config = JSON.parse(lab.read(file));
  config.projects[folder] = { hasTrustDialogAccepted: true };
  lab.write(file, config);
  const command = ["sh", "-c", 'cd "$0" && exec "$@"', folder, ...CLAUDE];
  return Foreman.start(lab, "claude", { command, bind: false });
}

async function clear(foreman: Foreman) {
  await foreman.pane.submit("/clear");
  await foreman.pane.shows(/^(?![^]*finished \w{8})/);
}

foremanTest(
  "a stranger in a reused pane gets none of the records",
  "claude",
  {},
  async (first, lab) => {
    const { id } = (await lab.ok(["foreman", "list"])).json[0];
    await first.stow();
    await first.run("member", "add", "worker");
    const [before, binding] = [records(lab, id), sql(lab, "SELECT * FROM bindings")];
    await restartTmux(lab);
    const stranger = await claudeElsewhere(lab);
    assert.equal(stranger.id, first.id);

    const tries = ["show", "show --stow s1", "member resolve worker", "event add worker news"]
      .flatMap((command) => [command, `${command} --pane ${first.id}`])
      .concat("reset --explicit-reset --stow s1").map((command) => `foreman ${command} 2>&1`);
    const refusals = async () => (await stranger.tool(`${tries.join("; ")}; :`)).match(/"error"/g);
    assert.equal((await refusals()).length, tries.length);
    assert.notEqual((await bind(stranger)).id, id);
    // Its own `show` now works, and is empty.
    assert.equal((await refusals()).length, tries.length - 2);
    assert(!lab.model.requests.all.some(({ body }) => body.includes(CAPTURE)));
    assert.deepEqual([records(lab, id), sql(lab, "SELECT * FROM bindings WHERE id = ?", id)], [
      before,
      binding,
    ]);
    assert.deepEqual((await stranger.run("show")).members, []);
    assert.equal((await lab.ok(["foreman", "show", "--foreman", id])).json.capture, CAPTURE);
    assert.match((await lab.run(["foreman", "show"])).stderr, /Several foremen/);
  },
);

foremanTest(
  "a lost foreman's reset is abandoned, and its stow taken over",
  "claude",
  {},
  async (first, lab) => {
    const { stow } = await first.reset(HANG);
    const { id } = (await first.run("show")).binding;
    const second = await claudeElsewhere(lab);
    assert.equal((await bind(second, `--take-over ${id}`)).error, "reset_unsettled");

    // The deliverer dies once it has begun to type, which leaves the reset open.
    Deno.kill((await first.status(stow)).process.pid, "SIGKILL");
    sql(
      lab,
      "UPDATE records SET record = json_set(record, '$.stage', 'clearing') WHERE kind = 'reset'",
    );
    await restartTmux(lab);
    const heir = await claudeElsewhere(lab);
    await bind(heir);
    const { next } = (await lab.ok(["foreman", "reset-status", "--foreman", id])).json;
    const [abandon, takeOver] = next.match(/(?<=`)foreman [^`]+/g);
    assert.equal((await lab.ok(["sh", "-c", abandon])).json.status, "abandoned");
    assert.match(await heir.tool(`${takeOver} && foreman show`), new RegExp(CAPTURE));
    assert.equal((await bind(heir)).id, id);
  },
);

foremanTest("a foreman is known after its own clear, and after hcom resumes it", "claude", {
  command: ["hcom", ...CLAUDE, "--as", "boss"],
}, async (foreman, lab) => {
  await foreman.stow();
  const { binding } = await foreman.run("show");
  // A nested harness inherits every variable of the principal.
  const inner = lab.model.prompt({ shell: "foreman show 2>&1; :" });
  await foreman.tool(`claude -p --allowedTools=Bash -- ${inner}`);
  assert.match((await lab.model.request(inner, 1)).results[0], /not_bound/);

  await clear(foreman);
  await foreman.tool("true");
  await lab.ok(["hcom", "stop", "boss"]);
  const resumed = await Foreman.start(lab, "claude", {
    command: ["hcom", "resume", "boss"],
    bind: false,
  });
  const { id, session, process } = await bind(resumed);
  assert.deepEqual([id, session === binding.session, process.pid], [
    binding.id,
    false,
    (await agent(lab, "boss")).pid,
  ]);
});

foremanTest("a stow from before the bind is its session's alone, and outlasts a clear", "claude", {
  bind: false,
}, async (foreman, lab) => {
  await foreman.tool(`foreman stow --record ${stowFile(lab, CAPTURE)}`);
  const other = lab.model.prompt({ shell: "foreman show --stow s1 2>&1; foreman show 2>&1; :" });
  await lab.ok(["pi", "-p", other]);
  assert.match((await lab.model.request(other, 1)).results[0], /unknown_record[^]*not_bound/);
  const first = await bind(foreman);
  await clear(foreman);
  const second = await bind(foreman);
  assert.deepEqual([second.id, second.generation], [first.id, 2]);
  assert.match(await foreman.tool("foreman show"), new RegExp(CAPTURE));
});

tmuxTest("on a shared daemon, Codex neither binds nor clears another agent's pane", async (lab) => {
  lab.spawn(["codex", "app-server", "--listen", "unix://"]);
  const daemonRuns = async () =>
    (await lab.run(["codex", "app-server", "daemon", "version"])).code === 0;
  await eventually("the daemon", daemonRuns);
  const first = await Foreman.start(lab, "codex");
  await first.stow();
  const { binding } = await first.run("show");
  const ask = ["codex", "exec", "--yolo", "--skip-git-repo-check"];
  const wrongPane = { shell: `foreman bind --pane ${first.id} 2>&1` };
  const headless = lab.model.prompt(wrongPane);
  await lab.ok([...ask, headless]);
  assert.match((await lab.model.request(headless, 1)).results[0], /native_hint_changed/);

  const [folder, config] = [`${lab.root}/outside`, `${lab.home}/.codex/config.toml`];
  lab.write(config, `${lab.read(config)}\n[projects."${folder}"]\ntrust_level = "trusted"\n`);
  const elsewhere = { command: ["codex", "--yolo", "-C", folder], bind: false, hooks: false };
  const other = await Foreman.start(lab, "codex", elsewhere);
  assert.match(await other.tool(wrongPane.shell), /native_hint_changed/);
  assert.deepEqual((await first.run("show")).binding, binding);

  await clear(first);
  await first.pane.shows(READY.codex);
  const { id, session } = await bind(first, `--pane ${first.id}`);
  assert.equal(id, binding.id);

  // The first one's thread outlives its pane, whose id goes to another Codex.
  await restartTmux(lab);
  const stranger = await Foreman.start(lab, "codex", elsewhere);
  assert.equal(stranger.id, first.id);
  const env = { CODEX_THREAD_ID: session };
  const { stderr } = await lab.run(["foreman", "reset", "--explicit-reset"], { env });
  assert.match(stderr, /native_hint_changed/);
  assert.notEqual((await bind(stranger, `--pane ${stranger.id}`)).id, id);
  assert.deepEqual(lab.model.turns(OPENING), []);
});
