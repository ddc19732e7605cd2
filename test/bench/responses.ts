/** One response, against the least that gets the same from its harness. Each sample has a new session. */
import { Lab } from "../lab/lab.ts";
import { codexSession, openCodeSession, verifiedRun } from "../lab/sessions.ts";
import { compare, denoRun } from "./measure.ts";

const MINIMAL_CLIENT = `
const [threadId, text] = Deno.args;
const child = new Deno.Command("codex", { args: ["app-server"], stdin: "piped", stdout: "piped", stderr: "null" }).spawn();
const stdin = child.stdin.getWriter();
const send = (message) => stdin.write(new TextEncoder().encode(JSON.stringify(message) + "\\n"));
const calls = [["thread/goal/get", {}], ["thread/resume", { excludeTurns: true }], ["turn/start", { input: [{ type: "text", text }] }]];
send({ id: 0, method: "initialize", params: { clientInfo: { name: "minimal", version: "1" } } });
let rest = "";
for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
  const lines = (rest + chunk).split("\\n");
  rest = lines.pop();
  for (const { id, method, result } of lines.map((line) => JSON.parse(line))) {
    if (result && calls[id]) send({ id: id + 1, method: calls[id][0], params: { threadId, ...calls[id][1] } });
    if (method?.endsWith("requestApproval")) send({ id, result: { decision: "accept" } });
    if (method === "turn/completed") stdin.close();
  }
}
await child.status;`;

export async function responses() {
  await using lab = new Lab();
  const timed = (command, steps = [], steer = (_) => {}, begin = codexSession) => async () => {
    const prompt = lab.model.prompt(...steps);
    const words = [...await command(await begin(lab)), prompt];
    const start = performance.now();
    const running = lab.spawn(words);
    await steer(running);
    const { code, stderr } = await running.done;
    const elapsed = performance.now() - start;
    if (code !== 0) throw new Error(stderr);
    await lab.model.request(prompt, steps.length);
    return elapsed;
  };
  const exec = (
    id,
  ) => [
    "codex",
    "exec",
    "resume",
    "--json",
    "--skip-git-repo-check",
    "-m",
    "first-model",
    "-c",
    'model_reasoning_effort="high"',
    "--",
    id,
  ];
  await compare(
    "fingerprinted run / codex exec resume",
    1.3,
    timed((id) => verifiedRun(lab, "codex", id)),
    timed(exec, [], (running) => running.closeStdin()),
    { runs: 15 },
  );

  const run = (id) => ["opencode", "run", "-s", id, "-m", "first/beta", "--variant", "high"];
  await compare(
    "opencode: verified run / opencode run -s",
    1.3,
    timed((id) => verifiedRun(lab, "opencode", id), [], undefined, openCodeSession),
    timed(run, [], (running) => running.closeStdin(), openCodeSession),
    { runs: 5 },
  );

  await compare(
    "hcn run claude / claude -p",
    1.15,
    () => lab.ok(["hcn", "run", "claude", "hello"]),
    () => lab.ok(["claude", "-p", "hello"]),
    { runs: 15 },
  );

  const steps = [{ shell: "touch approved", escalate: true }];
  const approve = async (running) => {
    const { requestId } = await running.event("approval-request");
    await running.send({
      v: 1,
      op: "approval",
      id: crypto.randomUUID(),
      requestId,
      choiceId: "once",
    });
  };
  const lane = async (id) => [...await verifiedRun(lab, "codex", id), "--native-approvals"];
  await compare(
    "one approval / minimal client",
    1.3,
    timed(lane, steps, approve),
    timed((id) => [...denoRun(lab, "client.js", MINIMAL_CLIENT), id], steps),
    { runs: 15 },
  );
}
