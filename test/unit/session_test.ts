import assert from "node:assert/strict";
import { AppServerDialect } from "../../lib/harness/codex/app_server.ts";
import { linesWithin } from "../../lib/system/lines.ts";
import { Machine } from "../../lib/turn/machine.ts";
import { questionIn } from "../../lib/turn/questions.ts";
import { fc, property } from "./property.ts";

/** A model of Codex's server, which answers, starts and ends turns whenever it is told to. */
class Server {
  requests = [];
  turn;
  turns = 0;
  prompts = [];

  answer(refuses = false) {
    const { id, method, params } = this.requests.shift() ?? {};
    if (id === undefined) return [];
    if (method !== "turn/start") return [{ id, result: { thread: { id: "t" } } }];
    if (refuses) return [{ id, error: { message: `no: ${params.input[0].text}` } }];
    this.prompts.push(params.input[0].text);
    const started = this.start();
    const reply = { id, result: { turn: { id: this.turn } } };
    return this.turns % 2 ? [reply, ...started] : [...started, reply];
  }

  start = () => this.turn ? [] : [this.#notice("turn/started", this.turn = `turn${++this.turns}`)];

  end() {
    const notices = this.turn ? [this.#notice("turn/completed", this.turn)] : [];
    this.turn = undefined;
    return notices;
  }

  #notice = (method, id) => ({
    method,
    params: { threadId: "t", turn: { id, status: "completed" } },
  });
}

const actions = fc.array(
  fc.constantFrom(
    ...Array(6).fill(["send", "answer", "answer", "end"]).flat(),
    ..."start refuse reply interrupt interrupt close stall signal exit".split(" "),
  ),
  { maxLength: 60, size: "max" },
);

property("over any interleaving, a session's inputs and turns are each framed once, in order", [
  actions,
], (names) => {
  const dialect = new AppServerDialect({ params: {}, cwd: "/", compared: () => ({}) });
  const rules = {
    harness: "codex",
    dialect,
    questions: "none",
    timeoutMs: 0,
    inactivityMs: 1,
    stepMs: 1,
  };
  const [machine, server, events, ids] = [
    new Machine(rules, () => crypto.randomUUID()),
    new Server(),
    [],
    [],
  ];
  const feed = (input) => {
    for (const { event, text } of machine.step(input)) {
      if (event) events.push(event);
      if (text?.includes('"id"')) server.requests.push(JSON.parse(text));
    }
  };
  const say = (messages) =>
    messages.forEach((message) =>
      feed({ type: "line", line: Buffer.from(JSON.stringify(message)) })
    );
  const prompt = (op) => {
    const id = `id${ids.length}`;
    ids.push(id);
    feed({ type: "order", order: { op, id, text: `the words of ${id}` } });
  };
  const acts = {
    send: () => prompt("send"),
    reply: () => prompt("answer"),
    answer: () => say(server.answer()),
    refuse: () => say(server.answer(true)),
    start: () => events.length > 0 && say(server.start()),
    end: () => say(server.end()),
    interrupt: () => feed({ type: "order", order: { op: "interrupt" } }),
    close: () => feed({ type: "order", order: { op: "close" } }),
    stall: () => feed({ type: "timer", timer: "idle" }),
    signal: () => feed({ type: "abort", abort: { reason: "stopped", message: "" } }),
  };
  feed({ type: "started" });
  for (const name of names.slice(0, [...names, "exit"].indexOf("exit"))) acts[name]();
  feed({ type: "exit", code: 0, stderr: "", survivors: [] });

  const dispositions = events.filter(({ kind }) => kind === "disposition");
  assert.deepEqual(dispositions.map(({ id }) => id), ids);
  for (const { id, reason } of dispositions) {
    const times = server.prompts.filter((text) => text === `the words of ${id}`).length;
    assert(reason === "write-failed" ? times <= 1 : times === (reason ? 0 : 1));
  }
  const frames = events.map(({ kind }) => kind).filter((kind) =>
    /^(session|turn|done|closed)$/.test(kind)
  );
  assert.match(frames.join(" "), /^(session (turn done )*)?closed$/);
  assert.equal(events.at(-1).kind, "closed");
  for (const [at, { kind, id }] of events.entries()) {
    if (kind === "turn" && id) {
      assert(events.slice(0, at).some((event) => event.id === id && !event.reason));
    }
  }
  assert.doesNotMatch(JSON.stringify(events), /the words of/);
}, 1000);

property(
  "lines are the same however the bytes are cut, and one past the limit costs only itself",
  [fc.array(fc.stringMatching(/^[a-z]{1,12}$/)), fc.integer({ min: 1, max: 9 })],
  async (lines, size) => {
    const bytes = Buffer.from(lines.join("\n"));
    const chunks = Array.from(
      { length: Math.ceil(bytes.length / size) },
      (_, at) => bytes.subarray(at * size, (at + 1) * size),
    );
    const read = await Array.fromAsync(
      linesWithin(ReadableStream.from(chunks), 8),
      (line) => line && Buffer.from(line).toString(),
    );
    assert.deepEqual(read, lines.map((line) => line.length > 8 ? undefined : line));
  },
);

Deno.test("the last question block counts, unless another block only quotes it", () => {
  const block = (question, fence = "```") =>
    `${fence}hcn-question\r\n${JSON.stringify({ question, options: ["a"] })}\r\n${fence}\r\n`;
  assert.equal(questionIn(`${block("first")}text\n  ${block("last", "~~~")}`).question, "last");
  assert.equal(questionIn(`\`\`\`\`md\n${block("quoted")}\`\`\`\``), undefined);
  assert.equal(questionIn(block(" ")), "malformed");
  assert.equal(questionIn("a plain hcn-question"), undefined);
});
