import assert from "node:assert/strict";
import { configureCodex } from "../lab/homes.ts";
import { type Lab, labTest } from "../lab/lab.ts";
import { addFile } from "../lab/model.ts";
import { quote } from "../lab/pane.ts";
import { schemaCheck } from "../lab/schema.ts";
import {
  appServer,
  changeCodexConfig,
  codexSession,
  SAVED,
  settingsOf,
  verifiedRun,
} from "../lab/sessions.ts";

const APPEND = { shell: "echo x | tee -a log", escalate: true };
const permission = (lab: Lab) => ({
  tool: "request_permissions",
  input: { reason: "To build", permissions: { file_system: { write: [lab.cwd] } } },
});

async function start(lab: Lab, steps, { id = undefined, flags = [] } = {}) {
  id ??= await codexSession(lab);
  const prompt = lab.model.prompt(...steps);
  const running = lab.spawn([
    ...await verifiedRun(lab, "codex", id),
    "--native-approvals",
    ...flags,
    "--prompt",
    prompt,
  ]);
  const decide = (requestId, choiceId, id = crypto.randomUUID()) =>
    running.send({ v: 1, op: "approval", id, requestId, choiceId });
  return { running, prompt, decide };
}

/** Answers the requests in order. A request past the last answer makes the run fail at once. */
async function answering(lab: Lab, steps, choices: string[], options = {}) {
  const { running, decide, prompt } = await start(lab, steps, options);
  const requests = [];
  for (const choice of choices) {
    requests.push(await running.event("approval-request", requests.length + 1));
    await decide(requests.at(-1).requestId, choice);
  }
  running.event("approval-request", choices.length + 1).then(() => running.closeStdin(), () => {});
  const result = await running.done;
  await lab.noProcessLeft();
  return { ...result, requests, prompt };
}

labTest(
  "once: the command runs once, under the saved settings, with its events in order",
  async (lab) => {
    const id = await codexSession(lab);
    changeCodexConfig(lab);
    const { code, events, requests, prompt } = await answering(lab, [APPEND, APPEND], [
      "once",
      "deny",
    ], { id });
    assert.deepEqual([code, lab.read("log"), settingsOf(lab.model.turns(prompt)[0])], [
      0,
      "x\n",
      SAVED.codex,
    ]);
    assert.match(
      requests[0].details,
      new RegExp(`echo x \\| tee -a log.*\nFolder: ${lab.cwd}\nReason: This needs`),
    );
    const shown = events.filter(({ kind }) => !["usage", "warning", "token"].includes(kind));
    const round = [
      "tool",
      "approval-request",
      "approval-disposition",
      "approval-cleared",
      "tool-result",
    ];
    assert.deepEqual(shown.map(({ kind }) => kind), [
      "identity",
      ...round,
      ...round,
      "message",
      "done",
    ]);
    assert.deepEqual([shown[0].authority, shown[3].status, shown[4].reason], [
      "harness-minted",
      "sent",
      "native-resolved",
    ]);
    assert.deepEqual([shown[5].callId, shown[5].isError, shown[10].isError], [
      shown[1].callId,
      false,
      true,
    ]);
    assert.equal(
      events.findLast(({ kind }) => kind === "usage").totalTokens,
      110 * lab.model.requests.all.length,
    );
  },
);

labTest(
  "session: the same command is not asked about again, in a session with no effort",
  async (lab) => {
    const id = await codexSession(lab, ["-c", 'default_permissions=":read-only"']);
    const { code } = await answering(lab, [APPEND, APPEND], ["session"], { id });
    assert.deepEqual([code, lab.read("log")], [0, "x\nx\n"]);
  },
);

labTest("deny lets the turn go on, and cancel ends it", async (lab) => {
  const denied = await answering(lab, [APPEND], ["deny"]);
  const cancelled = await answering(lab, [APPEND], ["cancel"]);
  const requests = ({ prompt }) =>
    lab.model.requests.all.filter((request) => request.prompt === prompt).length;
  assert.deepEqual([
    denied.last.cause,
    requests(denied),
    cancelled.last.cause,
    requests(cancelled),
    lab.read("log"),
  ], ["clean", 2, "killed", 1, null]);
});

labTest("rule: the prefix is saved, and covers the next command", async (lab) => {
  const { code } = await answering(lab, [{ shell: "mkdir one", escalate: true, rule: ["mkdir"] }, {
    shell: "mkdir two",
    escalate: true,
  }], ["rule"]);
  assert.deepEqual([code, [...Deno.readDirSync(lab.cwd)].map(({ name }) => name).sort()], [0, [
    "one",
    "two",
  ]]);
  assert.match(lab.read(`${lab.home}/.codex/rules/default.rules`), /"mkdir"/);
});

labTest("a file change shows its diff; once asks again, and session does not", async (lab) => {
  const once = await answering(lab, [addFile("a.txt", "one"), addFile("a.txt", "two")], [
    "once",
    "deny",
  ]);
  assert.deepEqual([once.requests[0].category, lab.read("a.txt")], ["file-change", "one\n"]);
  assert.match(once.requests[0].details, /Add: .*a\.txt\n\+one\n/);
  const session = await answering(lab, [addFile("b.txt", "one"), addFile("b.txt", "two")], [
    "session",
  ]);
  assert.deepEqual([session.code, lab.read("b.txt")], [0, "two\n"]);
});

labTest(
  "permissions are granted exactly, for the turn or the session, and every message fits Codex's schema",
  async (lab) => {
    const id = await codexSession(lab);
    const schemas = `${lab.root}/schemas`;
    await lab.ok([
      "codex",
      "app-server",
      "generate-json-schema",
      "--experimental",
      "--out",
      schemas,
    ]);
    const real = Deno.readLinkSync(`${lab.root}/bin/codex`);
    lab.program("codex", `tee -a ${lab.root}/sent | ${quote([real])} "$@"`);
    for (const choice of ["deny", "turn", "session"]) {
      const steps = [permission(lab), { shell: `touch ${choice} ../outside/${choice}` }, {
        ...APPEND,
        shell: `mkdir d${choice}`,
        rule: ["mkdir", `d${choice}`],
      }, addFile("../outside/f")];
      const { code, requests } = await answering(lab, steps, [choice, "rule", "deny"], { id });
      assert.deepEqual([code, lab.read(choice), lab.read(`../outside/${choice}`)], [
        0,
        choice === "deny" ? null : "",
        null,
      ]);
      assert.match(requests[0].details, new RegExp(`^Permission: write ${lab.cwd}\n`));
    }
    const check = (name) => schemaCheck(JSON.parse(lab.read(`${schemas}/${name}.json`)));
    const [request, notification] = [check("ClientRequest"), check("ClientNotification")];
    const answers = ["Permissions", "CommandExecution", "FileChange"].map((kind) =>
      check(`${kind}RequestApprovalResponse`)
    );
    const sent = lab.read(`${lab.root}/sent`).trim().split("\n").map((line) => JSON.parse(line));
    assert.deepEqual(sent.flatMap(({ result }) => result?.scope ?? []), [
      "turn",
      "turn",
      "session",
    ]);
    for (const message of sent) {
      message.result
        ? answers[message.id](message.result)
        : ("id" in message ? request : notification)(message);
    }
    assert.throws(() => request({ id: 1, method: "turn/start", params: {} }));
  },
);

labTest(
  "a duplicate decision replays its disposition, and a conflicting one is rejected",
  async (lab) => {
    const gate = Promise.withResolvers();
    const { running, decide } = await start(lab, [APPEND, { after: gate.promise }]);
    const { requestId } = await running.event("approval-request");
    const id = crypto.randomUUID();
    for (const args of [["once", id], ["once", id], ["deny", id], ["once"]]) {
      await decide(
        requestId,
        ...args,
      );
    }
    await running.write("not json\r\n\n");
    await running.event("approval-disposition", 5).then(gate.resolve);
    const dispositions = (await running.done).events.filter(({ kind }) =>
      kind === "approval-disposition"
    );
    assert.deepEqual(dispositions.map(({ status, reason }) => reason ?? status), [
      "sent",
      "sent",
      "decision-conflict",
      "request-unavailable",
      "invalid-decision",
    ]);
    assert.equal(lab.read("log"), "x\n");
  },
);

const padded = (bytes: number) => "{}".padEnd(bytes - 1) + "\n";
const ENDINGS = {
  "stdin EOF": [[], (running) => running.closeStdin(), "approval-channel-lost", "channel-failed"],
  "a decision that is not UTF-8": [
    [],
    (running) => running.write(Uint8Array.of(0xff, 10)),
    "approval-channel-lost",
    "channel-failed",
  ],
  "a decision of 4097 bytes, after one of 4096": [
    [],
    async (running) => {
      await running.write(padded(4096));
      await running.event("approval-disposition");
      await running.write(padded(4097));
    },
    "approval-channel-lost",
    "channel-failed",
  ],
  "the timeout, but not inactivity,": [
    ["--timeout", "8", "--inactivity-timeout", "4"],
    () => {},
    "timeout",
    "process-ended",
  ],
};

for (const [name, [flags, act, reason, cleared]] of Object.entries(ENDINGS)) {
  labTest(`${name} ends a wait, and the command never runs`, async (lab) => {
    const { running } = await start(lab, [APPEND], { flags });
    await running.event("approval-request");
    await act(running);
    const { code, last } = await running.done;
    assert.deepEqual(last.failure.nativeApproval, {
      phase: "running",
      process: "started",
      prompt: "acknowledged",
      reason,
    });
    assert.deepEqual([code, (await running.event("approval-cleared")).reason, lab.read("log")], [
      1,
      cleared,
      null,
    ]);
    await lab.noProcessLeft();
  });
}

labTest("a model's question ends the response, and a 1.2 MB line does not", async (lab) => {
  const options = [{ label: "Red", description: "Warm" }, { label: "Blue", description: "Cool" }];
  const asked = await answering(lab, [{
    tool: "request_user_input",
    input: { questions: [{ id: "c", header: "Colour", question: "Which?", options }] },
  }], []);
  assert.equal(asked.last.failure.nativeApproval.reason, "unsupported-native-interaction");
  const { code, events } = await answering(lab, [{ shell: "yes 0123 | head -c 3000000" }], []);
  assert.equal(code, 0);
  assert(JSON.stringify(events.find(({ kind }) => kind === "tool-result")).length > 1_200_000);
});

labTest(
  "an active goal and a second writer each refuse with their cause, and no prompt",
  async (lab) => {
    const threadId = await codexSession(lab);
    const other = await appServer(lab);
    const refusal = async () => {
      const { failure } = (await (await start(lab, [], { id: threadId })).running.done).last;
      assert.deepEqual([failure.nativeApproval.prompt, lab.model.requests.all.length], [
        "not-submitted",
        1,
      ]);
      return failure.message;
    };
    await other.call("thread/goal/set", { threadId, objective: "Ship it" });
    assert.match(await refusal(), /active goal/);
    await other.call("thread/goal/clear", { threadId });
    await other.call("thread/resume", { threadId });
    assert.match(await refusal(), /Process \d+ \(codex\) has session \S+ open/);
  },
);

labTest(
  "what the approval lane cannot serve is refused before any process, with evidence",
  async (lab) => {
    const lane = async (id) => [...await verifiedRun(lab, "codex", id), "--native-approvals"];
    const [good, writable] = [
      await lane(await codexSession(lab)),
      await lane(await codexSession(lab, [])),
    ];
    configureCodex(lab, { approvals_reviewer: "auto_review" });
    const automatic = await lane(await codexSession(lab));
    lab.program("codex", "touch ran");
    const cases = [
      [[...writable, "hi"], "native-settings-unavailable"],
      [[...automatic, "hi"], "native-settings-unavailable"],
      [[...good, "hi", "--native-settings-fingerprint", "0".repeat(64)], "native-settings-changed"],
      [[...good.with(2, "pi"), "hi"], "request-refused"],
      [["hcn", "run", "codex", "--json", "--native-approvals", "hi"], "request-refused"],
      ...[
        ["--prompt-file", "-"],
        ["hi", "--resume-last"],
        ["hi", "--memory"],
        ["hi", "--no-memory"],
        ["hi", "--model", "m"],
        ["hi", "--", "-s"],
      ]
        .map((more) => [[...good, ...more], "request-refused"]),
    ];
    for (const [words, reason] of cases) {
      const { code, last } = await lab.run(words);
      assert.deepEqual([code, last.failure.nativeApproval], [2, {
        phase: "preflight",
        process: "not-attempted",
        prompt: "not-submitted",
        reason,
      }]);
    }
    assert.match((await lab.run([...good.toSpliced(3, 1), "hi"])).stderr, /needs --json/);
    const missing = await lab.run([...good, "hi", "--env", "PATH=/none"]);
    assert.deepEqual(missing.last.failure.nativeApproval, {
      phase: "preflight",
      process: "not-started",
      prompt: "not-submitted",
      reason: "spawn-failed",
    });
    assert.equal(lab.read("ran"), null);
  },
);
