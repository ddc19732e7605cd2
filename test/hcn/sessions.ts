/** Drives `hcn session --json` as a host does. */
import type { Lab } from "../lab/lab.ts";

export async function open(lab: Lab, harness: string, ...flags: string[]) {
  const child = lab.spawn(["hcn", "session", harness, "--json", ...flags]);
  const opened = await child.events.find(({ kind }) => kind === "session" || kind === "closed");
  let sent = 0;
  const ofKind = (kind: string) => child.events.all.filter((event) => event.kind === kind);
  return {
    child,
    opened,
    ofKind,
    /** Sends a prompt, and returns its id. */
    send(text: string, op = "send") {
      child.send({ op, id: `in-${++sent}`, text });
      return `in-${sent}`;
    },
    /** Runs one turn, and returns its `done`. */
    turn(text: string, op = "send") {
      const count = ofKind("done").length;
      this.send(text, op);
      return child.event("done", count + 1);
    },
    close() {
      child.send({ op: "close" });
      return child.done;
    },
  };
}

export const harnessProcess = (lab: Lab) =>
  lab.processes().find(({ command }) =>
    /app-server|stream-json|^pi\b|mode rpc|opencode acp/.test(command)
  );

/** A step that ends a turn with a question. */
export const asking = (block: unknown) => ({
  say: "Hm.\n```hcn-question\n" + JSON.stringify(block) + "\n```",
});
