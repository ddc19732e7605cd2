import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { withFaults } from "../lab/faults.ts";
import { configurePi } from "../lab/homes.ts";
import { type Lab, labTest, tmuxTest } from "../lab/lab.ts";
import { addFile, HANG } from "../lab/model.ts";
import { changeCodexConfig, SAVED, SESSIONS, settingsOf } from "../lab/sessions.ts";
import { eventually } from "../lab/wait.ts";
import { agent, events, sql } from "./agents.ts";

const VARIABLES = {
  codex: "CODEX_THREAD_ID",
  claude: "CLAUDE_CODE_SESSION_ID",
  pi: "PI_SESSION_ID",
};
const APPEND = { shell: "echo once | tee -a ../outside/log", escalate: true };
/** For a harness that may end the command halfway: its line is there whole, or the file is not. */
const WHOLE_APPEND = {
  ...APPEND,
  shell: "echo once | cat - ../outside/log > ../outside/next; mv ../outside/next ../outside/log",
};
const log = (lab: Lab) => lab.read("../outside/log");

/** A stopped agent named luna, on a session that the real harness wrote. */
async function luna(lab: Lab, harness: string, flags?: string[]) {
  const env = { [VARIABLES[harness]]: await SESSIONS[harness](lab, flags) };
  const { json } = await lab.ok(["sh", "-c", "hcom start --as luna --json; :"], { env });
  changeCodexConfig(lab);
  lab.write(`${lab.home}/.claude/settings.json`, { permissions: { defaultMode: "acceptEdits" } });
  return json;
}

const KINDS = {
  "read-only Codex": ["codex"],
  "workspace-write Codex": ["codex", [
    "-s",
    "workspace-write",
    "-c",
    'model_reasoning_effort="high"',
  ]],
  Claude: ["claude"],
};

for (const [title, [harness, flags]] of Object.entries(KINDS)) {
  labTest(
    `${title}: a second process denies and approves, and the first answer wins`,
    async (lab) => {
      const { principal } = await luna(lab, harness, flags);
      const prompt = lab.model.prompt(APPEND, APPEND, { say: "the answer" });
      const asking = lab.spawn(["hcom", "ask", "luna", prompt, "--json"]);
      const first = await asking.event("approval-request");
      assert.deepEqual((await lab.ok(["hcom", "approvals", "--json"])).json, [{
        ...first,
        answerable: true,
        name: "luna",
        principal,
      }]);
      const answer = async (request, choice, env = {}) => {
        const { code, json } = await lab.run([
          "hcom",
          "approve",
          request.requestId,
          choice,
          "--json",
        ], { env });
        return `${code} ${json.reason ?? json.status}`;
      };
      assert.equal(
        await answer(first, "once", { HCOM_PRINCIPAL_ID: principal }),
        "1 self-approval",
      );
      assert.equal(await answer(first, "always"), "1 choice-unavailable");
      assert.equal(await answer(first, "deny"), "0 sent");
      const second = await asking.event("approval-request", 2);
      assert.equal(log(lab), null);
      assert.deepEqual(
        (await Promise.all([answer(second, "once"), answer(second, "once")])).sort(),
        ["0 sent", "1 request-unavailable"],
      );
      assert.deepEqual(
        [(await asking.done).code, log(lab), settingsOf(lab.model.turns(prompt)[0])],
        [0, "once\n", SAVED[harness]],
      );

      const history = await events(lab, "--principal", principal);
      const closed = history.filter(({ data }) => data.action === "closed").map((
        { data },
      ) => [data.category, data.choice, data.delivery]);
      assert.deepEqual(closed, [
        [undefined, undefined, "acknowledged"],
        ["command", "deny", "sent"],
        ["command", "once", "sent"],
      ]);
      assert.doesNotMatch(lab.read(`${lab.state}/baton.db`), new RegExp(`tee -a|${prompt}`));
      await lab.noProcessLeft();
    },
  );

  tmuxTest(
    `${title}: at a terminal no choice is the default, and keys typed ahead count for nothing`,
    async (lab) => {
      await luna(lab, harness, flags);
      const gate = Promise.withResolvers();
      const prompt = lab.model.prompt({ ...APPEND, after: gate.promise }, APPEND, {
        say: "the answer",
      });
      const pane = await lab.pane(30);
      await pane.start("hcom", "ask", "luna", prompt);
      await lab.model.request(prompt);
      await pane.keys("1", "Enter", "1").then(gate.resolve);
      const asked = (count) => pane.shows(new RegExp(`(Type a number, then Enter:[^]*){${count}}`));
      await asked(1);
      await pane.shows(/Command: .*echo once \| tee -a \.\.\/outside\/log[^]*Folder: /);
      await pane.keys("Enter");
      await asked(2);
      assert.equal(log(lab), null);
      await pane.keys((await pane.shows(/(\d)\. Deny/))[1], "Enter");
      await pane.shows(/failed or was declined[^]*Type a number, then Enter:/);
      await pane.keys("1", "Enter");
      assert.deepEqual([await pane.exitCode(), log(lab)], [0, "once\n"]);
      await pane.shows("the answer");
    },
  );
}

tmuxTest(
  "a diff is coloured unless NO_COLOR is set, and an answer from elsewhere withdraws the question",
  async (lab) => {
    await luna(lab, "codex");
    for (const [variable, coloured] of [["A=1", true], ["NO_COLOR=1", false]]) {
      const pane = await lab.pane();
      await pane.start(
        "env",
        variable,
        "hcom",
        "ask",
        "luna",
        lab.model.prompt(addFile("a.txt", "new line")),
      );
      await pane.shows("Type a number");
      assert.equal((await pane.screen("-e")).includes("\x1b[32m+new line"), coloured);
      await lab.ok([
        "hcom",
        "approve",
        (await lab.ok(["hcom", "approvals", "--json"])).json[0].requestId,
        "deny",
      ]);
      await pane.shows("no longer waits here");
      assert.deepEqual([await pane.exitCode(), lab.read("a.txt")], [0, null]);
    }
  },
);

labTest(
  "Claude asks in its recorded mode, shows edits, keeps a saved rule, and can be cancelled",
  async (lab) => {
    await luna(lab, "claude");
    const round = async (steps, choice) => {
      const asking = lab.spawn(["hcom", "ask", "luna", lab.model.prompt(...steps), "--json"]);
      const request = await asking.event("approval-request");
      await lab.ok(["hcom", "approve", request.requestId, choice]);
      return { ...request, ...(await asking.done).last };
    };
    const write = await round([{
      tool: "Write",
      input: { file_path: `${lab.cwd}/a.txt`, content: "one\ntwo\n" },
    }], "cancel");
    assert.deepEqual([write.category, write.cause, lab.read("a.txt")], [
      "file-change",
      "killed",
      null,
    ]);
    assert.match(write.details, /a\.txt\n\+one\n\+two\n/);
    const rule = await round([{ shell: "perl -e 1" }, { shell: "perl -e 1" }], "rule");
    const [saved] = JSON.parse(lab.read(".claude/settings.local.json")).permissions.allow;
    assert(
      rule.cause === "clean" && rule.details.includes(`allow ${saved} from now on`),
      rule.details,
    );
  },
);

labTest(
  "Pi and full-access Codex answer on stdout, with their saved model and their principal",
  async (lab) => {
    for (
      const [harness, flags] of [["pi"], ["codex", [
        "-m",
        "first-model",
        "-c",
        'model_provider="first"',
        "-c",
        'model_reasoning_effort="high"',
        "-s",
        "danger-full-access",
      ]]]
    ) {
      const { principal } = await luna(lab, harness, flags);
      configurePi(lab, undefined, { defaultProvider: "second", defaultModel: "gamma" });
      const prompt = lab.model.prompt({ shell: "printenv HCOM_PRINCIPAL_ID > ../outside/log" }, {
        say: "the answer",
      });
      const { stdout, stderr } = await lab.ok(["hcom", "ask", "luna", "--prompt-file", "-"], {
        stdin: prompt,
        cwd: "/",
      });
      assert.deepEqual([stdout, log(lab), settingsOf(lab.model.turns(prompt)[0])], [
        "the answer\n",
        `${principal}\n`,
        SAVED[harness],
      ]);
      assert.match(stderr, /printenv/);
    }
    assert.equal(
      (await lab.run(["hcom", "ask", "luna", lab.model.prompt(HANG), "--timeout", "2"])).code,
      1,
    );
    assert.equal((await lab.run(["hcom", "ask", "nobody", "hi"])).code, 2);
  },
);

/** Stops a host between two reads of the state. Inside one, it would keep every writer out. */
async function freeze(lab: Lab, host: Deno.ChildProcess) {
  using db = new DatabaseSync(`${lab.state}/baton.db`);
  await eventually("a stop outside any lock", async () => {
    host.kill("SIGSTOP");
    const { stdout } = await lab.ok(["ps", "-o", "stat=", "-p", String(host.pid)]);
    if (!stdout.includes("T")) return false;
    try {
      db.exec("BEGIN EXCLUSIVE; ROLLBACK");
      return true;
    } catch {
      host.kill("SIGCONT");
    }
  });
}

for (const harness of ["codex", "claude"]) {
  labTest(
    `${harness}: after SIGKILL of the host at any point, nothing runs twice and the next ask works`,
    async (lab) => {
      const arm = withFaults(lab);
      await luna(lab, harness);
      const lastClosed = async (type) =>
        (await events(lab)).findLast((event) => event.type === type).data;
      for (const moment of ["before the intent", "between intent and write", "after the write"]) {
        lab.remove("../outside/log");
        const prompt = lab.model.prompt(WHOLE_APPEND);
        // Step 9 is the record that the decision was sent.
        const disarm = arm("hcom.ts ask", moment === "after the write" ? 9 : 99, "before");
        const asking = lab.spawn(["hcom", "ask", "luna", prompt, "--json"]);
        const { requestId } = await asking.event("approval-request");
        if (moment === "between intent and write") await freeze(lab, asking.child);
        if (moment === "before the intent") {
          asking.child.kill("SIGKILL");
          await asking.child.status;
        }
        const follower = lab.spawn(["hcom", "events", "--follow"]);
        const approving = lab.spawn(["hcom", "approve", requestId, "once", "--json"]);
        if (moment === "between intent and write") {
          await follower.events.find(({ data }) =>
            data.action === "decided" && data.request_id === requestId
          );
          asking.child.kill("SIGKILL");
        }
        const { json } = await approving.done;
        follower.child.kill();
        assert.deepEqual([json.status, disarm()], [
          moment === "before the intent" ? "rejected" : "unknown",
          moment === "after the write",
        ]);
        assert.equal(
          (await lastClosed("approval")).delivery,
          moment === "before the intent" ? undefined : "unknown",
        );
        await lab.noProcessLeft(/./, 20_000);

        const next = lab.spawn(["hcom", "ask", "luna", lab.model.prompt(WHOLE_APPEND), "--json"]);
        const replacement = await next.event("approval-request");
        assert.equal((await lab.run(["hcom", "approve", requestId, "once"])).code, 1);
        await lab.ok(["hcom", "approve", replacement.requestId, "deny"]);
        assert.deepEqual([
          (await next.done).code,
          lab.model.turns(prompt).length,
          sql(lab, "SELECT * FROM approvals"),
        ], [0, 1, []]);
        assert(
          [null, moment === "after the write" && "once\n"].includes(log(lab)),
          `${moment}: ${JSON.stringify(log(lab))}`,
        );
      }
      const disarm = arm("hcom.ts ask", 5, "after");
      await lab.run(["hcom", "ask", "luna", "never sent"]);
      assert.deepEqual([disarm(), (await lastClosed("prompt")).delivery], [true, "unknown"]);
      await lab.ok(["hcom", "ask", "luna", "the next one"]);
      assert.deepEqual(lab.model.turns("never sent"), []);
    },
  );
}

tmuxTest("a resume refuses while an ask runs", async (lab) => {
  await luna(lab, "pi");
  const prompt = lab.model.prompt(HANG);
  const asking = lab.spawn(["hcom", "ask", "luna", prompt]);
  await lab.model.request(prompt);
  assert.match(
    (await lab.run(["hcom", "resume", "luna"])).stderr,
    /answering `hcom ask`.*name-in-use/,
  );
  await lab.ok(["hcom", "stop", "luna"]);
  assert.deepEqual([(await asking.done).code, (await agent(lab, "luna")).status], [1, "inactive"]);
});
