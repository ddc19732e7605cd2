/** A later turn of `hcn session`, against the least that a client of the same protocol must do. */
import { open } from "../hcn/sessions.ts";
import { Lab } from "../lab/lab.ts";
import { compare, measured } from "./measure.ts";

/** Starts the harness, and returns a function that runs one turn. */
const CLIENTS = {
  async codex(lab: Lab) {
    const child = lab.spawn(["codex", "app-server"]);
    let [id, turns] = [0, 0];
    const call = (
      method,
      params,
    ) => (child.send({ id: ++id, method, params }), child.events.find((reply) => reply.id === id));
    await call("initialize", { clientInfo: { name: "bench", version: "1" } });
    const threadId = (await call("thread/start", {})).result.thread.id;
    return () => {
      call("turn/start", { threadId, input: [{ type: "text", text: "hello" }] });
      return child.events.find(({ method }) => method === "turn/completed", ++turns);
    };
  },
  claude(lab: Lab) {
    const formats = ["--input-format=stream-json", "--output-format=stream-json"];
    const child = lab.spawn([
      "claude",
      "-p",
      "--verbose",
      "--include-partial-messages",
      ...formats,
    ]);
    let turns = 0;
    return () => {
      child.send({ type: "user", message: { role: "user", content: "hello" } });
      return child.events.find(({ type }) => type === "result", ++turns);
    };
  },
  pi(lab: Lab) {
    const child = lab.spawn(["pi", "--mode", "rpc"]);
    let turns = 0;
    return () => {
      child.send({ type: "prompt", message: "hello" });
      return child.events.find(({ type }) => type === "agent_settled", ++turns);
    };
  },
  async opencode(lab: Lab) {
    const child = lab.spawn(["opencode", "acp"]);
    let last = 0;
    const call = (method, params, id = ++last) => {
      child.send({ jsonrpc: "2.0", id, method, params });
      return child.events.find((reply) => reply.id === id);
    };
    await call("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = (await call("session/new", { cwd: lab.cwd, mcpServers: [] })).result;
    return () => call("session/prompt", { sessionId, prompt: [{ type: "text", text: "hello" }] });
  },
};

/** A harness goes on working after a turn, which must not be counted against the other side. */
const rested = (turn: () => unknown) => async () => {
  await new Promise((resolve) => setTimeout(resolve, 50));
  const start = performance.now();
  await turn();
  return performance.now() - start;
};

export async function session() {
  for (const harness of measured()) {
    await using lab = new Lab();
    await using plainLab = new Lab();
    const [ours, plain] = [await open(lab, harness), await CLIENTS[harness](plainLab)];
    await compare(
      `${harness}: later turn of a session / minimal client`,
      1.1,
      rested(() => ours.turn("hello")),
      rested(plain),
      { runs: 61 },
    );
  }

  await using lab = new Lab();
  const ours = await open(lab, "pi");
  const megabytesAfter = async (turns: number) => {
    while (ours.ofKind("done").length < turns) await ours.turn("hello");
    return Number(
      /VmRSS:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${ours.child.child.pid}/status`))[1],
    ) / 1024;
  };
  const [early, late] = [await megabytesAfter(100), await megabytesAfter(1000)];
  await compare("session's memory after 1,000 turns / after 100", 1.1, () => late, () => early, {
    runs: 1,
    unit: "MB",
  });
}
