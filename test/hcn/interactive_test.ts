import assert from "node:assert/strict";
import { foldControl } from "../../mod.ts";
import { configureOpenCode, configurePi } from "../lab/homes.ts";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { quote } from "../lab/pane.ts";
import {
  changeCodexConfig,
  claudeSession,
  codexSession,
  FIRST_PROMPT,
  piSession,
  READY,
  SAVED,
  sessionFile,
  SESSIONS,
  settingsOf,
} from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";

const LAUNCH = crypto.randomUUID();

function command(lab: Lab, harness: string, id: string, changes = {}) {
  const flags = {
    interface: `${harness}-cli`,
    "launch-id": LAUNCH,
    resume: id,
    cwd: lab.cwd,
    "control-fd": "3",
    ...changes,
  };
  return [
    "hcn",
    "interactive",
    harness,
    ...Object.entries(flags).flatMap(([name, value]) =>
      value === undefined ? [] : [`--${name}`, value]
    ),
  ];
}

/** A shell parent with a named FIFO. `control.done` settles at the pipe's end. */
async function fifo(lab: Lab, words: string[], descriptor = 3) {
  const path = `${lab.root}/fifo-${crypto.randomUUID()}`;
  await lab.ok(["mkfifo", path]);
  return {
    words: ["bash", "-c", `exec "$@" ${descriptor}>${path}`, "bash", ...words],
    control: lab.spawn(["cat", path]),
  };
}

async function headless(lab: Lab, words: string[], descriptor = 3) {
  const parent = await fifo(lab, words, descriptor);
  const result = await lab.run(parent.words);
  const { stdout, events } = await parent.control.done;
  return { ...result, records: events, pipe: stdout, state: foldControl(stdout, LAUNCH) };
}

async function inPane(lab: Lab, harness: string, id: string, changes = {}) {
  const { words, control } = await fifo(lab, command(lab, harness, id, changes));
  const pane = await lab.pane();
  await pane.start(...words);
  return { pane, control, owner: (await control.event("started")).owner };
}

const ps = async (lab: Lab, column: string, pid: number) =>
  (await lab.run(["ps", "-o", `${column}=`, "-p", String(pid)])).stdout.trim();

for (
  const [harness, prompt] of [
    ["codex", "!touch ran\n--next line"],
    [
      "claude",
      "--help\nsecond line",
    ],
    ["pi", "@missing.txt\n-x"],
    ["opencode", "/new\n-x"],
  ]
) {
  tmuxTest(
    `${harness}: the real UI resumes with its settings, takes keys and signals, and closes`,
    async (lab) => {
      const id = await SESSIONS[harness](lab);
      changeCodexConfig(lab);
      configurePi(lab, undefined, {
        defaultProvider: "second",
        defaultModel: "gamma",
        defaultThinkingLevel: "low",
      });
      configureOpenCode(lab, { model: "second/gamma" });
      Object.assign(lab.env, {
        CLAUDE_CODE_EFFORT_LEVEL: "max",
        ANTHROPIC_MODEL: "claude-haiku-4-5",
      });
      lab.model.when(prompt, [{ say: "resumed here" }]);
      const { pane, control, owner } = await inPane(lab, harness, id, { "startup-prompt": prompt });
      await pane.shows("resumed here");
      const [request, ...repeats] = lab.model.turns(prompt);
      assert.deepEqual(
        [settingsOf(request), request.prompt.trimStart(), repeats, lab.read("ran")],
        [SAVED[harness], prompt, [], null],
      );
      assert(request.body.includes(FIRST_PROMPT));
      if (harness === "claude") await pane.shows("manual mode on");

      assert.equal(await ps(lab, "comm", owner.pid), harness);
      if (Deno.build.os === "linux") {
        const ticks = lab.read(`/proc/${owner.pid}/stat`).split(") ")[1].split(" ")[19];
        const startedAt = `${lab.read("/proc/sys/kernel/random/boot_id").trim()}:${ticks}`;
        assert.deepEqual(owner, {
          pid: owner.pid,
          startedAt,
          executable: Deno.readLinkSync(`/proc/${owner.pid}/exe`),
        });
      }

      // OpenCode stops drawing if its size changes just as it takes the screen back, so this comes first.
      await lab.tmux("resize-window", "-t", pane.id, "-x", "70");
      await pane.shows(harness === "opencode" ? /╹▀{60,66} *$/m : /^─{70}$/m);
      await pane.keys("C-z");
      await pane.shows("Stopped");
      await pane.keys("fg; echo back=$?", "Enter");
      await eventually(
        "the UI to go on",
        async () => !(await ps(lab, "stat", owner.pid)).includes("T"),
      );
      await pane.shows(READY[harness]);
      await pane.submit(harness === "claude" ? "/exit" : "/quit");
      await pane.shows("back=0");
      const { stdout } = await control.done;
      assert.deepEqual(foldControl(stdout, LAUNCH), {
        state: "closed",
        sessionId: id,
        cwd: lab.cwd,
        interface: `${harness}-cli`,
        owner,
        exitCode: 0,
        cleanupComplete: true,
      });
      await lab.noProcessLeft(/codex|claude|pi\b|hcn/);
    },
  );
}

tmuxTest(
  "Codex's UI keeps a workspace sandbox and a null effort, and stays out of a daemon",
  async (lab) => {
    const id = await codexSession(lab, ["-s", "workspace-write"]);
    changeCodexConfig(lab);
    const daemon = lab.spawn(["codex", "app-server", "--listen", "unix://"], {
      env: { WHOSE: "daemon" },
    });
    await eventually(
      "the daemon",
      async () => (await lab.run(["codex", "app-server", "daemon", "version"])).code === 0,
    );
    const prompt = lab.model.prompt({ shell: "echo $WHOSE > inside; touch ../outside/f" });
    const { pane, control } = await inPane(lab, "codex", id, {
      "startup-prompt": prompt,
      env: "WHOSE=terminal",
    });
    assert.equal((await lab.model.request(prompt, 1)).effort, null);
    assert.deepEqual([lab.read("inside"), lab.read("../outside/f")], ["terminal\n", null]);
    daemon.child.kill();
    await lab.tmux("kill-pane", "-t", pane.id);
    assert.equal((await control.event("closed")).kind, "closed");
    await lab.noProcessLeft(/codex|hcn/, 10_000);
  },
);

tmuxTest("SIGTERM stops a UI that ignores it, and leaves the terminal usable", async (lab) => {
  const id = await piSession(lab);
  lab.program("pi", `trap '' TERM; stty raw -echo; printf '\\033[?1049hdrawn'; exec sleep 600`);
  const { pane, control, owner } = await inPane(lab, "pi", id);
  await pane.shows("drawn");
  Deno.kill(Number(await ps(lab, "ppid", owner.pid)), "SIGTERM");
  const { exitCode, cleanupComplete } = await control.event("closed");
  assert.deepEqual([exitCode, cleanupComplete, await pane.exitCode()], [null, true, 1]);
  assert.equal(await lab.tmux("display", "-p", "-t", pane.id, "#{alternate_on}"), "0\n");
  await pane.start("stty", "-a");
  await pane.shows(/ icanon .* echo /s);
});

tmuxTest(
  "Ctrl-C is the harness's to handle, and a caller that leaves ends nothing",
  async (lab) => {
    const id = await piSession(lab);
    lab.program(
      "pi",
      `exec perl -e '$| = 1; $SIG{INT} = sub { print "caught\\n" }; print "up\\n"; <STDIN>; exit 5'`,
    );
    const { pane, control } = await inPane(lab, "pi", id);
    control.child.kill();
    await Promise.all([control.done, pane.shows("up")]);
    await pane.keys("C-c");
    await pane.shows("caught");
    await pane.keys("Enter");
    assert.equal(await pane.exitCode(), 5);
  },
);

tmuxTest("without a startup prompt the UI resumes idle", async (lab) => {
  const { pane } = await inPane(lab, "pi", await piSession(lab));
  await pane.shows(READY.pi);
  await pane.shows(FIRST_PROMPT);
  await pane.submit("typed by hand");
  await lab.model.request("typed by hand");
  assert.equal(lab.model.turns().length, 2);
});

labTest(
  "the pipe works from Node, Deno and a shell, at any number, and never reaches the child",
  async (lab) => {
    const id = await piSession(lab);
    const parent = lab.write(
      "parent.cjs",
      `const [fd, program, ...args] = process.argv.slice(2);
    const stdio = Array.from({ length: +fd + 1 }, (_, at) => at === +fd ? "pipe" : "ignore");
    require("node:child_process").spawn(program, args, { stdio }).stdio[fd].pipe(process.stdout);`,
    );
    for (const fd of [3, 7, 12, 200]) {
      lab.program("pi", `[ -p /dev/fd/${fd} ] || [ -S /dev/fd/${fd} ] && exit 9; exit 2`);
      const words = command(lab, "pi", id, {
        "control-fd": String(fd),
        "startup-prompt": "the secret",
      });
      const shell = await headless(lab, words, fd);
      assert.equal(shell.code, 2);
      const others = [["node"], [Deno.execPath(), "run", "-A"]].map(async (runtime) =>
        (await lab.ok([...runtime, parent, String(fd), ...words])).stdout
      );
      for (const pipe of [shell.pipe, ...await Promise.all(others)]) {
        const { state, exitCode } = foldControl(pipe, LAUNCH);
        assert.deepEqual(
          [state, exitCode, pipe.includes("secret")],
          ["closed", 2, false],
          `descriptor ${fd}`,
        );
      }
    }
  },
);

labTest("an invalid address writes no record, starts nothing and exits 1", async (lab) => {
  const id = await piSession(lab);
  lab.program("pi", "touch ran");
  const addresses = [
    ...["2", "x", "4", "6", "7", "8", undefined].map((fd) => ({ "control-fd": fd })),
    { "launch-id": id },
    { "launch-id": undefined },
  ];
  for (
    const words of [...addresses.map((changes) => command(lab, "pi", id, changes)), [
      ...command(lab, "pi", id),
      "--control-fd",
      "3",
    ]]
  ) {
    const { code, pipe, stderr } = await headless(lab, words);
    assert.deepEqual([code, pipe], [1, ""]);
    assert.match(stderr, /--control-fd|--launch-id|not an inherited/);
  }
  assert.equal(
    (await lab.run(["sh", "-c", `exec ${quote(command(lab, "pi", id))} 3>file`])).code,
    1,
  );
  assert.deepEqual([lab.read("file"), lab.read("ran")], ["", null]);
});

labTest("every refusal is recorded, and no child runs", async (lab) => {
  const [codex, claude, pi] = [
    await codexSession(lab),
    await claudeSession(lab),
    await piSession(lab),
  ];
  for (const name of ["codex", "claude", "pi"]) lab.program(name, `touch ${lab.cwd}/ran`);
  const of = (harness, id, changes?) => command(lab, harness, id, changes);
  const cases = [
    ...["", "é".repeat(4096) + "x"].map((
      text,
    ) => [of("pi", pi, { "startup-prompt": text }), "invalid-request"]),
    [
      ["sh", "-c", `exec "$@" --startup-prompt "$(printf 'a\\377')"`, "sh", ...of("pi", pi)],
      "invalid-request",
    ],
    [[...of("pi", pi, { "startup-prompt": "a" }), "--startup-prompt", "b"], "invalid-request"],
    [of("claude", claude, { "startup-prompt": " /clear" }), "invalid-request"],
    ...[{ model: "m" }, { env: "1=x" }, { cwd: "app" }, { resume: "../x" }, { resume: undefined }]
      .map((changes) => [of("pi", pi, changes), "invalid-request"]),
    [[...of("pi", pi), "--", "--fork"], "invalid-request"],
    [of("nothing", pi), "invalid-request"],
    [of("codex", codex, { interface: "codex-desktop" }), "unsupported-interface"],
    [of("muse", pi), "unsupported-interface"],
    ...[["codex", pi], ["pi", pi.slice(0, 13)], ["claude", "earlier"]].map((
      [harness, id],
    ) => [of(harness, id), "resume-unavailable"]),
    ...[["codex", codex], ["pi", pi], ["claude", claude]].map((
      [harness, id],
    ) => [of(harness, id, { cwd: lab.home }), "cwd-refused"]),
    [of("pi", pi, { cwd: "/no/such" }), "cwd-refused"],
    [of("pi", pi, { env: "PATH=/none" }), "executable-unavailable"],
  ];
  for (const [words, reason] of cases) {
    const { code, state, stderr, records } = await headless(lab, words);
    assert.deepEqual(
      [code, state],
      [2, { state: "refused", reason }],
      words.join(" ").slice(0, 300),
    );
    assert.deepEqual(Object.keys(records[0]), [
      "v",
      "operation",
      "launchId",
      "kind",
      "evidence",
      "reason",
    ]);
    assert.match(stderr, /^hcn: .{20,}/);
  }
  configurePi(lab, { first: ["beta-long"] });
  assert.match((await headless(lab, of("pi", pi))).stderr, /would use beta-long/);
  assert.equal(lab.read("ran"), null);
});

const AFTER_READY = {
  "a spawn that the system refuses": (lab: Lab) => Deno.renameSync(lab.cwd, `${lab.cwd}-gone`),
  "a signal": (lab: Lab, pid: number) => {
    Deno.kill(pid, "SIGTERM");
    return eventually("its arrival", async () => /^0+$/.test(await ps(lab, "sig", pid)));
  },
};

for (const [what, interfere] of Object.entries(AFTER_READY)) {
  labTest(`${what}, after ready, is a refusal`, async (lab) => {
    const id = await piSession(lab);
    lab.program("pi", `touch ${lab.root}/ran`);
    // A full pipe holds hcn at `ready`.
    const path = `${lab.root}/full`;
    await lab.ok(["mkfifo", path]);
    const fill =
      `perl -MFcntl -e 'sysopen F, "${path}", O_WRONLY | O_NONBLOCK; 1 while syswrite F, " "'`;
    const hcn = lab.spawn([
      "sh",
      "-c",
      `exec 3<>${path}; ${fill}; exec ${quote(command(lab, "pi", id))}`,
    ]);
    await eventually(
      "the blocked write",
      async () =>
        (await lab.run(["pgrep", "-P", String(hcn.child.pid), "-f", "kind.:.ready"])).code === 0,
    );
    await interfere(lab, hcn.child.pid);
    const { stdout } = await lab.run(["cat", path], { cwd: "/" });
    assert.deepEqual([foldControl(stdout.trimStart(), LAUNCH), lab.read("../ran")], [{
      state: "refused",
      reason: "spawn-rejected",
    }, null]);
  });
}

labTest(
  "cleanupComplete is false while a setsid descendant lives, and a long line is no obstacle",
  async (lab) => {
    const id = await codexSession(lab);
    Deno.writeTextFileSync(
      await sessionFile(lab, id),
      `{"type":"response_item","x":"${"x".repeat(3e6)}"}\n{"type":"response_item","x\n`,
      { append: true },
    );
    lab.program(
      "codex",
      `perl -MPOSIX -e 'fork and exit; setsid; sleep 600' >/dev/null 2>&1`,
    );
    const { state } = await headless(
      lab,
      command(lab, "codex", id, { "startup-prompt": "é".repeat(4096) }),
    );
    assert.deepEqual([state.exitCode, state.cleanupComplete], [0, false]);
  },
);
