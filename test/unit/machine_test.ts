import assert from "node:assert/strict";
import { AppServerDialect } from "../../lib/harness/codex/app_server.ts";
import { exactOpening } from "../../lib/harness/codex/opening.ts";
import { Approvals, decision } from "../../lib/turn/approvals.ts";
import { Machine, STEP_MS } from "../../lib/turn/machine.ts";
import { fixture } from "./homes.ts";
import { fc, property } from "./property.ts";

const [COMMAND, FILE, PERMISSIONS] = fixture("codex/approval-requests.jsonl").trim().split("\n")
  .map((line) => JSON.parse(line));
const { threadId, turnId, cwd } = COMMAND.params;
const SAVED = {
  id: threadId,
  cwd,
  model: "m",
  effort: "high",
  provider: "p",
  sandbox: { mode: "read-only" },
  approvalPolicy: "on-request",
  reviewer: "user",
};
const RESUMED = {
  thread: { id: threadId },
  cwd,
  model: "m",
  modelProvider: "p",
  reasoningEffort: "high",
  approvalPolicy: "on-request",
  approvalsReviewer: "user",
  sandbox: { type: "readOnly", networkAccess: false },
};

/** The machine with Codex's dialect, taken to the point where the prompt has been written. */
class Driver {
  effects = [];
  machine = new Machine(
    {
      harness: "codex",
      dialect: new AppServerDialect(
        exactOpening(SAVED, {
          sandbox: SAVED.sandbox,
          config: { sandbox_mode: "read-only" },
          addedFolders: [],
        }),
      ),
      questions: "none",
      prompt: "the secret prompt",
      resume: { id: threadId },
      relay: true,
      timeoutMs: 5,
      inactivityMs: 7,
      stepMs: STEP_MS,
    },
    () => crypto.randomUUID(),
  );

  constructor(acknowledged = true) {
    this.feed({ type: "started" });
    [{}, { goal: null }, RESUMED].forEach((result, at) => this.receive({ id: at + 1, result }));
    if (acknowledged) this.acknowledge();
  }

  feed(input) {
    const effects = this.machine.step(input);
    this.effects.push(...effects);
    return effects.flatMap(({ event, receipt }) => event ?? receipt ?? []);
  }
  receive = (message) => this.feed({ type: "line", line: Buffer.from(JSON.stringify(message)) });
  acknowledge = () => this.receive({ id: 4, result: { turn: { id: turnId } } });
  notify = (method, params = {}) =>
    this.receive({ method, params: { threadId, turnId, ...params } });
  ask = (id, changes = {}, { method, params } = COMMAND) =>
    this.receive({ id, method, params: { ...params, ...changes } })[0];
  decide = (requestId, choiceId, id = crypto.randomUUID()) =>
    this.feed({ type: "decision", decision: decision(id, requestId, choiceId) })[0];
  exit = () => this.feed({ type: "exit", code: 0, stderr: "", survivors: [] }).at(-1);
  timer = (name) => this.effects.findLast(({ timer }) => timer === name)?.ms;
  stopped = () => this.effects.some(({ type }) => type === "stop");

  unsupported() {
    assert(this.stopped());
    assert.equal(this.exit().failure.nativeApproval.reason, "unsupported-native-interaction");
  }
}

Deno.test("requests and choices have exactly the keys that hosts accept", () => {
  const request = new Driver().ask(0);
  assert.deepEqual(Object.keys(request), [
    "v",
    "kind",
    "requestId",
    "sessionId",
    "turnId",
    "category",
    "details",
    "choices",
  ]);
  assert.deepEqual(request.choices, [
    { id: "once", label: "Approve once", scope: "once" },
    { id: "session", label: "Approve for this native session", scope: "session" },
    { id: "rule", label: "Approve and save this rule", scope: "persistent" },
    { id: "deny", label: "Deny", scope: "deny" },
    { id: "cancel", label: "Cancel this response", scope: "cancel" },
  ]);
});

Deno.test("details show hidden characters, and a value cannot pose as a field", () => {
  const { details } = new Driver().ask(0, {
    command: "ls \u202e\x1b[1A\nFolder: /safe",
    traceId: "t-1",
    networkHint: null,
  });
  assert.match(
    details,
    /^Command: ls \\u\{202e\}\\u\{1b\}\[1A\n {2}Folder: \/safe\nFolder: \/home\/user\/app\n/,
  );
  assert.match(details, /starts with: mkdir\nAlso sent: traceId = "t-1"$/);
});

Deno.test("what could widen a grant and is not understood ends the response unanswered", () => {
  const fileSystem = (value) => [{ permissions: { fileSystem: value } }, PERMISSIONS];
  const cases = [
    [{ environmentId: "cloud" }],
    [{ kind: "writeStdin" }],
    [{ networkApprovalContext: { host: "example.test" } }],
    [{ additionalPermissions: { network: { enabled: true } } }],
    [{ future: { alsoGrants: ["/"] } }],
    [{ threadId: "another" }],
    [{ turnId: "another" }],
    [{ grantRoot: "/" }, FILE],
    [{ itemId: "no such diff" }, FILE],
    [{ permissions: { macos: { automation: true } } }, PERMISSIONS],
    fileSystem({ write: ["/legacy"] }),
    fileSystem({ ...PERMISSIONS.params.permissions.fileSystem, read: ["/more"] }),
    fileSystem({ entries: [{ access: "write", path: { type: "glob_pattern", pattern: "/**" } }] }),
    fileSystem({
      entries: [{ access: "write", path: { type: "special", value: { kind: "root" } } }],
    }),
    [{}, { ...COMMAND, method: "mcpServer/elicitation/request" }],
  ];
  for (const [changes, base] of cases) {
    const driver = new Driver();
    driver.notify("item/started", {
      item: {
        type: "fileChange",
        id: FILE.params.itemId,
        changes: [{ path: "/a", kind: { type: "add" }, diff: "x" }],
      },
    });
    const writes = driver.effects.filter(({ text }) => text).length;
    assert.equal(driver.ask(0, changes, base), undefined, JSON.stringify(changes));
    assert.equal(driver.effects.filter(({ text }) => text).length, writes);
    driver.unsupported();
  }
});

Deno.test("an unknown notification, another thread's item and a late resolution change nothing", () => {
  const driver = new Driver();
  const { requestId } = driver.ask(4);
  assert.deepEqual([
    ...driver.notify("future/news"),
    ...driver.notify("item/completed", { threadId: "sub", item: { type: "agentMessage" } }),
  ], []);
  assert.deepEqual(driver.notify("turn/completed", { turn: { id: turnId, status: "completed" } }), [
    { v: 1, kind: "approval-cleared", requestId, reason: "turn-ended" },
  ]);
  assert.deepEqual(driver.notify("serverRequest/resolved", { requestId: 4 }), []);
  assert.equal(driver.exit().cause, "clean");
});

Deno.test("each step has 30 seconds; a person's wait pauses inactivity but not the timeout", () => {
  const driver = new Driver(false);
  assert.deepEqual(driver.effects.filter(({ timer }) => timer === "step").map(({ ms }) => ms), [
    30_000,
    30_000,
    30_000,
  ]);
  driver.acknowledge();
  assert.deepEqual([driver.timer("step"), driver.timer("idle")], [0, 7]);
  const { requestId } = driver.ask(0);
  driver.notify("future/news");
  assert.deepEqual([driver.timer("idle"), driver.timer("total")], [0, 5]);
  driver.decide(requestId, "deny");
  assert.equal(driver.timer("idle"), 7);
});

Deno.test("a malformed decision is rejected and leaves the request open", () => {
  const driver = new Driver();
  const { requestId } = driver.ask(0);
  const good = decision(crypto.randomUUID(), requestId, "once");
  for (
    const bad of [undefined, { ...good, v: 2 }, { ...good, extra: 1 }, { ...good, id: "x" }, {
      ...good,
      choiceId: 1,
    }]
  ) {
    const [{ reason, id }] = driver.feed({ type: "decision", decision: bad });
    assert.deepEqual([reason, id], ["invalid-decision", bad?.id === good.id ? good.id : null]);
  }
  assert.equal(driver.decide(requestId, "always").reason, "choice-unavailable");
  assert.equal(driver.decide(crypto.randomUUID(), "once").reason, "request-unavailable");
  assert.equal(driver.decide(requestId, "once").status, "sent");
});

Deno.test("each bound holds at its value and ends the response just past it", () => {
  const bound = (limit, act, driver = new Driver()) => {
    for (let n = 0; n < limit; n++) act(driver, n);
    assert(!driver.stopped());
    act(driver, limit);
    assert(driver.stopped());
    return driver;
  };
  bound(32, (driver, n) => driver.ask(n)).unsupported();
  bound(32, (driver) => driver.notify("item/agentMessage/delta"), new Driver(false)).unsupported();
  bound(1, (driver) => driver.ask("same id")).unsupported();
  bound(
    4096,
    (driver, n) => [driver.ask(n), driver.notify("serverRequest/resolved", { requestId: n })],
  ).unsupported();
  assert.equal(
    bound(4096, (driver) => driver.decide(crypto.randomUUID(), "once")).exit().failure
      .nativeApproval.reason,
    "approval-channel-lost",
  );
  const room = 65_536 - new Driver().ask(0, { command: "x" }).details.length + 1;
  bound(1, (driver, n) => driver.ask(n, { command: "é" + "x".repeat(room - 2 + n) })).unsupported();
  const offering = (length) =>
    new Approvals(() => "id").open("k", "s", {
      details: "",
      choices: Array.from({ length }, () => ({})),
    });
  assert.deepEqual([offering(16).choices.length, offering(17)], [
    16,
    "a request with more than 16 choices",
  ]);
});

Deno.test("records that come before the acknowledgement are replayed after it", () => {
  const driver = new Driver(false);
  assert.equal(driver.ask(0), undefined);
  assert.equal(driver.acknowledge()[0].kind, "approval-request");
});

Deno.test("the harness's error text is kept, without the prompt", () => {
  const driver = new Driver();
  driver.notify("turn/completed", {
    turn: { id: turnId, status: "failed", error: { message: "rejected: the secret prompt" } },
  });
  assert.equal(driver.exit().failure.message, "rejected: [prompt]");
});

const small = fc.nat(3);
const action = fc.oneof(
  { weight: 5, arbitrary: fc.tuple(fc.constant("ask"), fc.nat(12)) },
  {
    weight: 9,
    arbitrary: fc.tuple(
      fc.constant("decide"),
      small,
      fc.constantFrom("once", "deny", "rule", "turn", "x"),
      fc.nat(9),
    ),
  },
  { weight: 3, arbitrary: fc.tuple(fc.constant("resolve"), fc.nat(12)) },
  { weight: 1, arbitrary: fc.tuple(fc.constantFrom("complete", "eof", "timeout", "junk", "exit")) },
);

property(
  "over any interleaving: one answer at most, none once cleared, only offered choices, and done last and once",
  [fc.array(action, { maxLength: 40, size: "max" })],
  (actions) => {
    const driver = new Driver();
    const ids = Array.from({ length: 10 }, () => crypto.randomUUID());
    const [requests, answered, cleared] = [[], new Set(), new Set()];
    const native = {
      once: "accept",
      deny: "decline",
      rule: { acceptWithExecpolicyAmendment: { execpolicy_amendment: ["mkdir"] } },
    };
    const acts = {
      ask: (id) =>
        [driver.ask(id)].forEach((event) =>
          event?.kind === "approval-request" && requests.push({ id, ...event })
        ),
      decide: (at, choice, id) =>
        driver.decide(requests.at(-1 - at)?.requestId ?? ids[0], choice, ids[id]),
      resolve: (requestId) => driver.notify("serverRequest/resolved", { requestId }),
      complete: () =>
        driver.notify("turn/completed", { turn: { id: turnId, status: "completed" } }),
      eof: () =>
        driver.feed({ type: "abort", abort: { reason: "approval-channel-lost", message: "" } }),
      timeout: () => driver.feed({ type: "timer", timer: "total" }),
      junk: () => driver.receive([]),
      exit: driver.exit,
    };
    for (const [name, ...values] of [...actions, ["exit"]]) {
      const from = driver.effects.length;
      acts[name](...values);
      for (const { text, event } of driver.effects.slice(from)) {
        if (event?.kind === "approval-cleared") {
          assert(
            !cleared.has(event.requestId) && cleared.add(event.requestId),
          );
        }
        if (!text) continue;
        const { id, result } = JSON.parse(text);
        const request = requests.at(-1 - values[0]);
        assert(
          name === "decide" && request.id === id && !answered.has(id) &&
            !cleared.has(request.requestId),
        );
        assert.deepEqual(result, { decision: native[values[1]] ?? assert.fail("not offered") });
        answered.add(id);
      }
    }
    assert.equal(cleared.size, requests.length);
    assert.deepEqual(driver.effects.filter(({ event }) => event?.kind === "done"), [
      driver.effects.at(-1),
    ]);
  },
  1000,
);
