/** The ACP dialect, against an agent made with ACP's own SDK. */
import assert from "node:assert/strict";
import { AcpDialect } from "../../lib/harness/acp/dialect.ts";
import { agent, RequestError, SCHEMA } from "../lab/acp.ts";
import { schemaCheck } from "../lab/schema.ts";
import { Log } from "../lab/wait.ts";

const fits = (name: string) => schemaCheck(SCHEMA, `/$defs/${name}`);
const [fitsClient, fitsUpdate] = [
  schemaCheck(SCHEMA, `/anyOf/${SCHEMA.anyOf.findIndex(({ title }) => title === "Client")}`),
  fits("SessionNotification"),
];
const MODEL = { category: "model", name: "model", value: "large" };
const text = (words: string) => ({ type: "text", text: words });

/** Connects the dialect to an agent that has two models, and runs `turn` for each prompt. */
function connect({ plan = {}, capabilities = {}, turn = (_) => {}, keepsModel = true } = {}) {
  const [moves, calls] = [new Log(), []];
  let model = "small";
  const settings = () => ({
    configOptions: [{
      id: "which",
      name: "Model",
      category: "model",
      type: "select",
      currentValue: model,
      options: ["small", "large"].map((value) => ({ value, name: value })),
    }],
  });
  const updater = (client) => (update) => {
    fitsUpdate({ sessionId: "s", update });
    return client.notify("session/update", { sessionId: "s", update });
  };
  const app = agent()
    .onRequest("initialize", () => ({ protocolVersion: 1, agentCapabilities: capabilities }))
    .onRequest("session/new", () => ({ sessionId: "s", ...settings() }))
    .onRequest("session/resume", settings)
    .onRequest("session/load", async ({ client }) => {
      await updater(client)({ sessionUpdate: "agent_message_chunk", content: text("history") });
      return settings();
    })
    .onRequest("session/set_config_option", ({ params: { value } }) => {
      if (value !== "large") throw RequestError.invalidParams();
      if (keepsModel) model = value;
      return settings();
    })
    .onNotification("session/cancel", () => cancelled.resolve())
    .onRequest("session/prompt", async ({ params, client }) => ({
      stopReason: await turn({ ...params, client, update: updater(client), cancelled }) ??
        "end_turn",
    }));

  const cancelled = Promise.withResolvers<void>();
  const dialect = new AcpDialect({ title: "It", cwd: "/app", settings: [MODEL], ...plan });
  const toAgent = new TransformStream();
  const writer = toAgent.writable.getWriter();
  function send(sent) {
    const message = JSON.parse(JSON.stringify(sent));
    fitsClient(message);
    calls.push(message.method);
    writer.write(message);
  }
  function play(given) {
    for (const move of given) move.type === "send" ? send(move.message) : moves.push(move);
  }
  const writable = new WritableStream({ write: (message) => play(dialect.read(message)) });
  const connection = app.connect({ readable: toAgent.readable, writable });
  play(dialect.open());
  const next = (wanted: string, count = 1) => moves.find(({ type }) => type === wanted, count);
  return {
    calls,
    send,
    next,
    events: () => moves.all.flatMap(({ event }) => event ?? []),
    submit: (prompt: string) => next("ready").then(() => play(dialect.submit(prompt, prompt))),
    interrupt: () => play(dialect.interrupt()),
    [Symbol.dispose]: () => connection.close(),
  };
}

Deno.test("ACP: a session is opened as the agent can, and set up before any prompt", async () => {
  const cases = [
    [{}, {}, "session/new"],
    [{ resume: "s" }, { loadSession: true }, "session/load"],
    [{ resume: "s" }, { loadSession: true, sessionCapabilities: { resume: {} } }, "session/resume"],
  ];
  for (const [plan, capabilities, method] of cases) {
    using it = connect({ plan, capabilities });
    await it.next("ready");
    assert.deepEqual(it.calls, ["initialize", method, "session/set_config_option"]);
    assert.deepEqual([(await it.next("identity")).sessionId, it.events()], ["s", []]);
  }
  using it = connect({ plan: { resume: "s" } });
  assert.match((await it.next("abort")).message, /cannot continue a session/);
});

Deno.test("ACP: a setting that is refused, ignored or absent ends it", async () => {
  for (
    const options of [
      { plan: { settings: [{ ...MODEL, value: "gone" }] } },
      { keepsModel: false },
      { plan: { settings: [{ category: "mode", name: "agent", value: "plan" }] } },
    ]
  ) {
    using it = connect(options);
    assert.equal((await it.next("abort")).reason, "native-settings-mismatch");
  }
});

Deno.test("ACP: updates become events, and a second prompt waits for its own turn", async () => {
  const prompts = [];
  using it = connect({
    async turn({ prompt, update }) {
      prompts.push(prompt);
      if (prompts.length > 1) return "max_tokens";
      for (const piece of ["one ", "two"]) {
        await update({ sessionUpdate: "agent_message_chunk", content: text(piece) });
      }
      await update({
        sessionUpdate: "tool_call",
        toolCallId: "c",
        title: "ls",
        rawInput: { a: 1 },
      });
      await update({
        sessionUpdate: "tool_call_update",
        toolCallId: "c",
        status: "failed",
        rawOutput: "no",
      });
      assert.equal(it.calls.filter((method) => method === "session/prompt").length, 1);
    },
  });
  await Promise.all([it.submit("first"), it.submit("second")]);
  assert.equal((await it.next("end")).outcome.status, "completed");
  assert.match((await it.next("end", 2)).outcome.message, /cut off/);
  assert.deepEqual(prompts, [[text("first")], [text("second")]]);
  assert.deepEqual(it.events(), [
    { kind: "token", text: "one " },
    { kind: "token", text: "two" },
    { kind: "message", role: "assistant", text: "one two" },
    { kind: "tool", name: "ls", input: { a: 1 }, callId: "c" },
    { kind: "tool-result", name: "ls", callId: "c", result: "no", isError: true },
  ]);
});

Deno.test("ACP: a request gets the chosen option, and none after an interrupt", async () => {
  const answers = [];
  using it = connect({
    async turn({ sessionId, client, cancelled }) {
      const asking = async (...kinds: string[]) => {
        const answer = await client.request("session/request_permission", {
          sessionId,
          toolCall: { toolCallId: "c", kind: "execute", rawInput: { command: "make" } },
          options: kinds.map((kind) => ({ kind, name: kind, optionId: `id of ${kind}` })),
        });
        fits("RequestPermissionResponse")(answer);
        answers.push(answer.outcome.optionId ?? answer.outcome.outcome);
      };
      await client.request("fs/read_text_file", { sessionId, path: "/app/a" })
        .catch(({ code }) => answers.push(code));
      await asking("allow_always", "allow_once", "reject_once");
      await asking("allow_always", "allow_once", "reject_once");
      await cancelled.promise;
      await asking("allow_once");
      return "cancelled";
    },
  });
  await it.submit("build");
  for (const [at, id] of ["once", "deny"].entries()) {
    const { category, details, choices } = (await it.next("ask", at + 1)).request;
    assert.deepEqual([category, choices.map((choice) => choice.id)], ["command", ["once", "deny"]]);
    assert.match(details, /Command: make/);
    it.send(choices.find((choice) => choice.id === id).answer);
  }
  it.interrupt();
  assert.equal((await it.next("end")).outcome.status, "interrupted");
  assert.deepEqual(answers, [-32601, "id of allow_once", "id of reject_once", "cancelled"]);
});

Deno.test("ACP: an agent that wants a login fails as that", async () => {
  using it = connect({ turn: () => Promise.reject(RequestError.authRequired()) });
  await it.submit("hi");
  assert.equal((await it.next("end")).outcome.kind, "auth");
});
