/**
 * A `codex app-server` with the faults that the real one cannot be made to show. `FAKE` holds
 * `{at, fault}` for one method, `resume` to alter that reply, and `turn`, a list of what follows.
 */
import { createInterface } from "node:readline";

const { at, fault, resume, turn = ["complete"] } = JSON.parse(Deno.env.get("FAKE")!);
const say = (message) => console.log(JSON.stringify(message));
const FAULTS = {
  crash: () => Deno.exit(3),
  hang: () => {},
  garbage: () => console.log("not json"),
  "wrong id": () => say({ id: 99, result: {} }),
  "no result": (id) => say({ id, result: 1 }),
  error: (id) => say({ id, error: { code: -32600, message: "the native words" } }),
};

// It stands for a tool's child that has left the process group.
new Deno.Command("sleep", {
  args: ["600"],
  detached: true,
  stdin: "null",
  stdout: "null",
  stderr: "null",
}).spawn().unref();

for await (const line of createInterface({ input: process.stdin })) {
  Deno.writeTextFileSync(`${Deno.env.get("LAB_ROOT")}/received`, line + "\n", { append: true });
  const { id, method, params } = JSON.parse(line);
  if (method && method === at) FAULTS[fault](id);
  else if (method === "initialize") say({ id, result: {} });
  else if (method === "thread/goal/get") say({ id, result: { goal: null } });
  else if (method === "thread/resume") {
    const effective = {
      thread: { id: params.threadId },
      reasoningEffort: params.config.model_reasoning_effort,
    };
    say({
      id,
      result: {
        ...params,
        ...effective,
        sandbox: { type: "readOnly", networkAccess: false },
        ...resume,
      },
    });
  } else if (method === "turn/start") {
    say({ id, result: { turn: { id: "t" } } });
    for (const step of turn) {
      if (step === "complete") {
        say({
          method: "turn/completed",
          params: { ...params, turn: { id: "t", status: "completed" } },
        });
      } else if (typeof step === "number") {
        console.log(JSON.stringify({ method: "noise", params: { x: "x".repeat(step - 36) } }));
      } else FAULTS[step]();
    }
  }
}
