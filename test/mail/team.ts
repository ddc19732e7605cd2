/** What the mail tests share: real agents in panes, and what their model was given. */
import assert from "node:assert/strict";
import { agent, running } from "../hcom/agents.ts";
import type { Lab } from "../lab/lab.ts";
import { openUi } from "../lab/probe.ts";
import { eventually } from "../lab/wait.ts";

const FLAGS = {
  claude: ["--permission-mode", "manual"],
  codex: ["-s", "read-only"],
  pi: [],
  opencode: [],
};

export async function launch(lab: Lab, harness: string, name: string, ...flags: string[]) {
  const pane = await openUi(lab, harness, [
    "hcom",
    harness,
    "--as",
    name,
    ...FLAGS[harness],
    ...flags,
  ]);
  await running(lab, name, ({ activity }) => activity === "idle");
  return pane;
}

export async function send(lab: Lab, name: string, text: string, ...flags: string[]) {
  return (await lab.ok(["hcom", "send", `@${name}`, "--json", ...flags, "--", text])).json;
}

export const settled = (lab: Lab, name: string) =>
  lab.ok(["hcom", "wait", name, "--timeout", "40"]);

/** The first request that has this text anywhere. */
export const carrying = (lab: Lab, text: string) =>
  lab.model.requests.find(({ body }) => body.includes(text));

/** The most times that any one request has had this text. */
export const copies = (lab: Lab, text: string) =>
  Math.max(0, ...lab.model.requests.all.map(({ body }) => body.split(text).length - 1));

/** Waits until a text has reached the model and its agent is at rest, and checks that it came once. */
export async function arrivesOnce(lab: Lab, name: string, text: string) {
  const request = await carrying(lab, text);
  await settled(lab, name);
  assert.equal(copies(lab, text), 1, text);
  assert.equal((await agent(lab, name)).unread_count, 0);
  return request;
}

/** Waits until `hcom wait` says that a person is needed, and returns what for. */
export function needsPerson(lab: Lab, name: string) {
  return eventually(`${name} to need a person`, async () => {
    const { code, stdout } = await lab.run(["hcom", "wait", name, "--timeout", "20"]);
    return code === 3 && stdout;
  });
}

/** Has a shell pass for this agent's, as its tool calls would. */
export async function asAgent(lab: Lab, name: string) {
  return { env: { HCOM_PRINCIPAL_ID: (await agent(lab, name)).principal } };
}
