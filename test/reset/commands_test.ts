import assert from "node:assert/strict";
import { PROJECT } from "../lab/harnesses.ts";
import { INSTALL, labTest } from "../lab/lab.ts";
import { appServer } from "../lab/sessions.ts";
import { Foreman, foremanTest } from "./foreman.ts";

const errorOf = ({ code, stderr }) => code === 1 && JSON.parse(stderr).error;

labTest(
  "a stow is checked, replays, never changes, and reads the same with a BOM and CRLF",
  async (lab) => {
    const good = {
      id: "s1",
      capture: "secret plan",
      unresolved_work: ["a"],
      gaps: [{ missing: "m", task: "t", recovery: "ask" }],
      required_reads: [lab.write("notes", "x")],
    };
    const stow = (record) =>
      lab.run(["foreman", "stow", "--record", lab.write("stow.json", record)]);
    const flaws = [
      { id: "latest" },
      { id: "S1" },
      { more: 1 },
      { gaps: undefined },
      { capture: " " },
      { gaps: [{ missing: "m", task: "t", recovery: "guess" }] },
      { required_reads: [] },
      { required_reads: ["notes"] },
      { required_reads: [lab.cwd] },
      { capture: "x".repeat(16_384) },
    ];
    for (
      const record of [
        ...flaws.map((flaw) => ({ ...good, ...flaw })),
        "{ secret,",
        "[".repeat(100_000) + "]".repeat(100_000),
      ]
    ) {
      const result = await stow(record);
      assert.deepEqual([errorOf(result), result.stderr.includes("secret")], [
        "invalid_record",
        false,
      ]);
    }
    assert.equal((await stow(" ".repeat(1024 * 1024 + 1))).code, 2);
    const first = (await stow(good)).json;
    assert.deepEqual(
      (await stow("\ufeff" + JSON.stringify(good, null, 2).replaceAll("\n", "\r\n"))).json,
      { ...first, replayed: true },
    );
    assert.equal(errorOf(await stow({ ...good, capture: "other" })), "record_conflict");
    const observed = async () =>
      (({ reset_ready, required_reads }) => [reset_ready, required_reads[0].observation])(
        (await lab.ok(["foreman", "show"])).json,
      );
    assert.deepEqual(await observed(), [true, "same_bytes"]);
    lab.write("notes", "y");
    assert.deepEqual(await observed(), [false, "changed"]);
    lab.remove("notes");
    assert.deepEqual(await observed(), [false, "unavailable"]);
    assert.deepEqual([
      errorOf(await lab.run(["foreman", "reset"])),
      errorOf(await lab.run(["foreman", "reset", "--explicit-reset"])),
      errorOf(await lab.run(["foreman", "bind"])),
    ], ["explicit_reset_required", "not_in_pane", "pane_required"]);
  },
);

foremanTest(
  "each open matter refuses the reset before any row exists",
  "claude",
  {},
  async (foreman, lab) => {
    const stow = await foreman.stow();
    const refusal = async () => {
      const env = { CLAUDE_CODE_SESSION_ID: (await foreman.run("show")).binding.session };
      return errorOf(await lab.run(["foreman", "reset", "--explicit-reset"], { env }));
    };
    const hold = (id, kind, members) =>
      foreman.run(
        "hold",
        "add",
        "--record",
        lab.write("hold.json", {
          id,
          kind,
          resume_condition: "c",
          evidence: [],
          dispositions: members.map((member) => ({ member, outcome: "o", evidence: "e" })),
        }),
      );
    const { principal } = (await lab.ok(["hcom", "start", "--as", "luna", "--json"])).json;
    assert.equal(
      (await foreman.run("member", "add", "worker", "--agent", "luna")).principal,
      principal,
    );
    assert.equal((await foreman.run("show")).members[0].agent.status, "active");
    assert.equal(await refusal(), "handoff_hold_required");
    assert.equal((await hold(stow, "handoff", [])).error, "invalid_record");
    await hold(stow, "handoff", ["worker"]);
    await foreman.run("event", "add", "worker", "news");
    assert.equal(await refusal(), "events_pending");
    await foreman.run("event", "ack", "1");
    assert.equal(await refusal(), "handoff_hold_required");
    assert.equal((await hold(stow, "handoff", ["worker"])).event_count, 1);
    await hold("question", "waiting_for_user", ["worker"]);
    assert.equal(await refusal(), "user_hold_open");
    assert.equal((await foreman.run("hold", "resume", "question")).error, "record_conflict");
    await foreman.run("hold", "resume", "question", stow);
    await foreman.run("member", "resolve", "worker");

    // A newer stow from an agent that is not bound is never this foreman's default.
    const stranger = {
      id: "theirs",
      capture: "c",
      unresolved_work: [],
      gaps: [],
      required_reads: [lab.write("theirs", "")],
    };
    await lab.ok(["foreman", "stow", "--record", lab.write("theirs.json", stranger)], {
      env: { PI_SESSION_ID: "other" },
    });
    lab.write("notes.md", "changed");
    assert.equal(await refusal(), "stow_not_ready");
    lab.write("notes.md", "the notes");
    lab.write(".claude/settings.local.json", { disableAllHooks: true });
    assert.equal(await refusal(), "hook_not_installed");
    lab.remove(".claude");
    await lab.ok(["foreman", "hooks", "remove", "claude"]);
    assert.equal(await refusal(), "hook_not_installed");
    await foreman.pane.paste("a draft").then(() => foreman.pane.shows("a draft"));
    assert.equal(await refusal(), "input_box_not_empty");
    assert.equal((await foreman.status(stow)).error, "unknown_record");
  },
);

foremanTest(
  "a nested harness can neither move the hint nor bind or reset, and a terminal gets prose",
  "claude",
  {},
  async (foreman, lab) => {
    await foreman.stow();
    const { binding } = await foreman.run("show");
    const inner = lab.model.prompt({
      shell: "foreman bind 2>&1; foreman reset --explicit-reset 2>&1; :",
    });
    await foreman.tool(`claude -p --allowedTools=Bash -- ${inner}`);
    assert.match(
      (await lab.model.request(inner, 1)).results[0],
      /native_hint_changed[^]*not_in_pane/,
    );
    assert.deepEqual(JSON.parse(await foreman.tool("foreman bind")), binding);
    const operator = await lab.pane();
    await operator.start("foreman", "show");
    await operator.shows(/Foreman: claude session .*\n.*Stow s1 \(ready\)/);
  },
);

foremanTest(
  "state that only the tool call knows of is refused, as the hook would not find it",
  "claude",
  { bind: false },
  async (foreman, lab) => {
    const stow = lab.write("stow.json", {
      id: "s",
      capture: "c",
      unresolved_work: [],
      gaps: [],
      required_reads: [lab.write("notes", "")],
    });
    const printed = await foreman.tool(
      `export BATON_HOME=${lab.root}/other; foreman bind && foreman stow --record ${stow} && foreman reset --explicit-reset`,
    );
    assert.match(printed, /reset_cannot_finish.*same BATON_HOME/);
  },
);

foremanTest(
  "a foreman that resumes in another pane keeps its records",
  "claude",
  {},
  async (foreman, lab) => {
    await foreman.run("member", "add", "worker");
    const { binding } = await foreman.run("show");
    await lab.pane();
    await lab.tmux("kill-pane", "-t", foreman.id);
    const moved = await Foreman.start(lab, "claude", {
      command: [
        "claude",
        "--resume",
        binding.session,
        "--permission-mode",
        "manual",
        "--allowedTools=Bash",
      ],
      bind: false,
    });
    assert.match(await moved.tool("foreman bind"), /"generation":2/);
    assert.equal((await moved.run("show")).members[0].id, "worker");
  },
);

foremanTest("Grok is refused at scheduling, since the hint would never follow", "grok", {
  terminal: "herdr",
  bind: false,
}, async (foreman) => {
  foreman.herdr.hint = /[\w-]{36}/.exec(await foreman.tool("printenv GROK_SESSION_ID"))[0];
  await foreman.tool("foreman bind");
  assert.equal((await foreman.reset()).error, "reset_cannot_finish");
  assert.deepEqual(foreman.herdr.requests.filter(({ method }) => method.includes("send")), []);
});

labTest(
  "hooks add keeps the user's settings, their link, mode and layout, and remove undoes it",
  async (lab) => {
    const own = {
      theme: "dark",
      hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: "true" }] }] },
    };
    const text = JSON.stringify(own, null, "\t").replaceAll("\n", "\r\n") + "\r\n";
    const [file, link] = [
      lab.write(`${lab.home}/dotfiles/claude.json`, "\ufeff" + text),
      `${lab.home}/.claude/settings.json`,
    ];
    Deno.mkdirSync(`${lab.home}/.claude`);
    Deno.symlinkSync(file, link);
    Deno.chmodSync(file, 0o640);
    const hooks = async (...args) => (await lab.ok(["foreman", "hooks", ...args])).json;
    assert.deepEqual([
      (await hooks("add", "claude")).changed,
      (await hooks("add", "claude")).changed,
      (await hooks("add", "grok")).changed,
    ], [true, false, true]);
    await hooks("remove", "claude");
    assert.deepEqual((await hooks("status")).map(({ problem }) => problem), [
      null,
      "the hook is not installed",
      null,
    ]);
    await hooks("remove", "grok");
    assert.deepEqual([
      lab.read(file),
      Deno.lstatSync(link).isSymlink,
      Deno.statSync(file).mode & 0o777,
    ], [text, true, 0o640]);
    lab.write(file, "{ // mine\n}");
    assert.deepEqual([
      errorOf(await lab.run(["foreman", "hooks", "add", "claude"])),
      lab.read(file),
    ], ["settings_unusable", "{ // mine\n}"]);
    const checkout = await lab.run([
      Deno.execPath(),
      "run",
      "--quiet",
      "--no-lock",
      "-P=foreman",
      `${PROJECT}/cmd/foreman.ts`,
      "hooks",
      "add",
      "codex",
    ]);
    assert.equal(errorOf(checkout), "hook_not_installed");
  },
);

labTest(
  "Codex is told to trust this one hook, and the user's own keep their standing",
  async (lab) => {
    const file = `${lab.home}/.codex/hooks.json`;
    const group = (command) => ({ hooks: [{ type: "command", command }] });
    const trust = async () => {
      const codex = await appServer(lab);
      const { data } = await codex.call("hooks/list", { cwds: [lab.cwd] }).finally(codex.close);
      return data[0].hooks.map(({ key, trustStatus }) => `${key.split(":").at(-2)} ${trustStatus}`);
    };
    lab.write(file, { hooks: { UserPromptSubmit: [group("before")] } });
    const hooks = async (verb) => (await lab.ok(["foreman", "hooks", verb, "codex"])).json.trust;
    assert.deepEqual([await hooks("add"), await hooks("add"), await trust()], [
      "granted",
      "unchanged",
      ["0 untrusted", "1 trusted"],
    ]);
    lab.write(file, {
      hooks: {
        UserPromptSubmit: [...JSON.parse(lab.read(file)).hooks.UserPromptSubmit, group("after")],
      },
    });
    assert.deepEqual([await hooks("remove"), await trust()], ["withdrawn", [
      "0 untrusted",
      "2 untrusted",
    ]]);
    assert.doesNotMatch(lab.read(`${lab.home}/.codex/config.toml`), /trusted_hash/);
  },
);

labTest(
  "the plugin installs into Claude from its folder, and then counts as the hook",
  async (lab) => {
    await lab.ok(["claude", "plugin", "marketplace", "add", `${INSTALL}/lib/baton/cmd/plugin`]);
    await lab.ok(["claude", "plugin", "install", "baton@baton"]);
    assert.equal((await lab.ok(["foreman", "hooks", "status", "claude"])).json.problem, null);
    assert.match(
      (await lab.run(["hcn", "run", "claude", "Go on\nHerdr reset input receipt: {}"])).stderr,
      /hook blocked the prompt/,
    );
    assert.deepEqual(lab.model.requests.all, []);
  },
);
