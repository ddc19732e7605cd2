/** Requests in a running UI, answered from another terminal or left to their dialog. */
import assert from "node:assert/strict";
import { agent, events, running, sql } from "../hcom/agents.ts";
import { PROJECT } from "../lab/harnesses.ts";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import { HANG } from "../lab/model.ts";
import { eventually } from "../lab/wait.ts";
import {
  arrivesOnce,
  asAgent,
  carrying,
  copies,
  launch,
  needsPerson,
  send,
  settled,
} from "./team.ts";

const listed = async (lab: Lab) => (await lab.ok(["hcom", "approvals", "--json"])).json;
const request = (lab: Lab, text: string) =>
  eventually(text, async () => (await listed(lab)).find(({ details }) => details.includes(text)));

/** Allows a command that makes this file. Claude ignores a key in the first moment of a dialog. */
function sayYes(pane, file: string) {
  return eventually("the yes", async () => {
    await pane.keys("1");
    return await eventually(file, () => pane.lab.read(file) === "", 5000).catch(() => false);
  });
}

async function approve(lab: Lab, target: string, choice: string, options = {}) {
  const { json } = await lab.run(["hcom", "approve", target, choice, "--json"], options);
  return json.reason ?? json.status;
}

tmuxTest(
  "Claude's dialog takes an answer from outside, and the first answer wins",
  async (lab, t) => {
    const pane = await launch(lab, "claude", "luna");
    await launch(lab, "pi", "nova");
    const asks = async (...steps) => {
      const prompt = lab.model.prompt(...steps);
      await pane.submit(prompt);
      await pane.shows("1. Yes");
      return prompt;
    };

    await t.step("by name, and by no agent", async () => {
      await asks({ shell: "touch one" });
      const { name, category, answerable, choices } = await request(lab, "Command: touch one");
      assert.deepEqual([name, category, answerable, choices[0].id], [
        "luna",
        "command",
        true,
        "once",
      ]);
      assert.match(await needsPerson(lab, "luna"), /waiting for you \(Bash\)/);
      assert.equal(await approve(lab, "luna", "once", await asAgent(lab, "luna")), "self-approval");
      assert.equal(await approve(lab, "luna", "once", await asAgent(lab, "nova")), "person-only");
      // Mail must neither answer the dialog nor close it.
      await send(lab, "luna", "1");
      await send(lab, "luna", "a-letter");
      assert.equal(await approve(lab, "luna", "maybe"), "choice-unavailable");
      assert.equal(lab.read("one"), null);
      assert.equal(await approve(lab, "luna", "once"), "sent");
      await arrivesOnce(lab, "luna", "a-letter");
      assert.equal(lab.read("one"), "");
    });

    await t.step("a denial reaches the model", async () => {
      const prompt = await asks({ shell: "touch two" });
      assert.equal(await approve(lab, (await request(lab, "two")).requestId, "deny"), "sent");
      assert.match((await lab.model.request(prompt, 1)).results[0], /The user denied this/);
      await settled(lab, "luna");
      assert.equal(lab.read("two"), null);
    });

    await t.step("the person's own yes leaves nothing to answer", async () => {
      await asks({ shell: "touch three" }, { shell: "touch four" });
      const { requestId } = await request(lab, "three");
      await sayYes(pane, "three");
      await request(lab, "four");
      assert.equal(await approve(lab, requestId, "once"), "request-unavailable");
      assert.deepEqual([lab.read("three"), lab.read("four")], ["", null]);
    });

    await t.step("Escape at the dialog ends the request, and mail waits", async () => {
      await pane.keys("Escape");
      await running(lab, "luna", ({ activity }) => activity === "idle");
      await send(lab, "luna", "another-letter");
      assert.match(await needsPerson(lab, "luna"), /Escape/);
      assert.deepEqual([await listed(lab), copies(lab, "another-letter")], [[], 0]);
      await pane.submit("go on");
      await arrivesOnce(lab, "luna", "another-letter");
    });

    await t.step("ask shows the request, and goes on once it is answered", async () => {
      const prompt = lab.model.prompt({ shell: "touch five" }, { say: "touched" });
      const asking = lab.spawn(["hcom", "ask", "luna", prompt, "--json"]);
      const { requestId } = await asking.event("approval-request");
      assert.equal(await approve(lab, requestId, "once"), "sent");
      assert.equal((await asking.event("approval-disposition")).requestId, requestId);
      assert.equal((await asking.event("message")).text, "touched");
      assert.equal((await asking.done).code, 0);
    });

    await t.step("a question needs its dialog", async () => {
      const options = ["red", "blue"].map((label) => ({ label, description: label }));
      const questions = [{
        question: "Which colour?",
        header: "Colour",
        options,
        multiSelect: false,
      }];
      await pane.submit(lab.model.prompt({ tool: "AskUserQuestion", input: { questions } }));
      assert.equal((await request(lab, "Which colour?")).remedy, "hcom attach luna");
      assert.equal(await approve(lab, "luna", "once"), "dialog-only");
    });

    await lab.ok(["hcom", "stop", "luna"]);
    assert.deepEqual(await listed(lab), []);
    assert.doesNotMatch(JSON.stringify(await events(lab, "--type", "approval")), /touch/);
  },
);

tmuxTest("Codex's and Pi's dialogs are listed, and left to the person", async (lab) => {
  const pane = await launch(lab, "codex", "luna");
  await pane.submit(lab.model.prompt({ shell: "touch one", escalate: true }));
  const { name, choices, answerable, remedy } = await request(lab, "Command: touch one");
  assert.deepEqual([name, choices, answerable, remedy], ["luna", [], false, "hcom attach luna"]);
  await send(lab, "luna", "y");
  await send(lab, "luna", "a-letter");
  const refused = await lab.run(["hcom", "approve", "luna", "once"]);
  assert.match(refused.stderr, /hcom attach luna/);
  await pane.shows("1. Yes");
  assert.equal(lab.read("one"), null);
  await pane.keys("y");
  await arrivesOnce(lab, "luna", "a-letter");
  assert.deepEqual([lab.read("one"), await listed(lab)], ["", []]);

  const guard = lab.write(
    "guard.js",
    `export default (pi) => pi.on("tool_call", async (_, { ui }) => void await ui.confirm("Really?", ""));`,
  );
  await (await launch(lab, "pi", "nova", "-e", guard)).submit(lab.model.prompt({ shell: "true" }));
  assert.equal((await request(lab, "Really?")).remedy, "hcom attach nova");

  // A second request, as of a subagent: a name no longer says which one is meant.
  sql(
    lab,
    "INSERT INTO approvals SELECT 'other', processId, name, principal, request, NULL, NULL FROM approvals",
  );
  assert.equal(await approve(lab, "nova", "once"), "several-requests");
  assert.equal((await agent(lab, "nova")).activity, "waiting");
});

tmuxTest("a program does all of it through the typed API", async (lab) => {
  await launch(lab, "claude", "luna");
  const prompt = lab.model.prompt({ shell: "touch one" }, { say: "touched" });
  const program = lab.write(
    "program.ts",
    `import * as baton from "${PROJECT}/mod.ts";
    const seen: unknown[] = baton.listAgents().map(({ name }) => name);
    for await (const event of baton.askAgent("luna", "${prompt}")) {
      if (event.kind === "message") seen.push(event.text);
      if (event.kind !== "approval-request") continue;
      seen.push(baton.listRequests()[0].name, (await baton.answerRequest(event.requestId, "once")).status);
    }
    await baton.sendMessage({ to: ["luna", "bigboss"], text: "a-letter", from: "ci" });
    seen.push(await baton.waitForAgents(["luna"]), await baton.readAnswers("luna", { count: 2 }));
    seen.push((await baton.receiveMessages({ timeoutSeconds: 1 })).map(({ from }) => from));
    console.log(JSON.stringify(seen));`,
  );
  const { json } = await lab.ok([
    Deno.execPath(),
    "run",
    "-A",
    `--config=${PROJECT}/deno.json`,
    program,
  ]);
  const waited = { agents: [{ name: "luna", state: "idle" }], timedOut: false };
  assert.deepEqual(json, ["luna", "luna", "sent", "touched", waited, ["touched", "ok"], ["ci"]]);
  assert.deepEqual([lab.read("one"), copies(lab, "a-letter")], ["", 1]);
});

tmuxTest(
  "a Claude subagent's dialog opens as it does without hcom, and mail does not wait for that agent",
  async (lab) => {
    const pane = await launch(lab, "claude", "luna");
    const task = lab.model.prompt({ shell: "touch one" }, { ...HANG });
    const input = { description: "Look", subagent_type: "general-purpose", prompt: task };
    await lab.ok(["hcom", "ask", "luna", lab.model.prompt({ tool: "Agent", input })]);
    await pane.shows("1. Yes");
    assert.equal((await request(lab, "touch one")).answerable, false);
    await sayYes(pane, "one");
    await send(lab, "luna", "a-letter");
    await carrying(lab, "a-letter");
    assert.deepEqual(await listed(lab), []);
  },
);
