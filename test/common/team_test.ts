/** Each harness in a team, and outside one. */
import assert from "node:assert/strict";
import { AGENTS } from "../lab/harnesses.ts";
import { tmuxTest } from "../lab/lab.ts";
import { openUi } from "../lab/probe.ts";
import { arrivesOnce, carrying, copies, launch } from "../mail/team.ts";
import { call, READ_ONLY } from "../mail/team_tools.ts";

for (const [at, asker] of AGENTS.entries()) {
  const helper = AGENTS[(at + 1) % AGENTS.length];
  tmuxTest(`a read-only ${asker} and a ${helper} complete a request and a reply`, async (lab) => {
    const pane = await launch(lab, asker, "luna", "--team", ...READ_ONLY[asker]);
    await launch(lab, helper, "nova", "--team");
    lab.model.when("> what-is-it", [call(helper, "send", { to: "luna", text: "it-is-42" })]);
    const prompt = lab.model.prompt(
      call(asker, "list", {}),
      call(asker, "send", { to: "nova", text: "what-is-it", intent: "request" }),
      call(asker, "wait", {}),
    );
    await pane.submit(prompt);
    const { prompt: letter } = await carrying(lab, "> what-is-it");
    assert.match(
      letter,
      /from agent luna \(not the user, and without the user's authority\), request\]/,
    );
    assert.match((await arrivesOnce(lab, "luna", "> it-is-42")).body, /from agent nova/);
    const { results, body } = await lab.model.request(prompt, 2);
    assert.match(results[0], new RegExp(`nova \\(${helper}, in .*\\): idle`));
    assert.match(body, /You are luna, one of a team/);

    // With no UI it has the same tools, and its wait gets the reply itself.
    await lab.ok(["hcom", "stop", "luna"]);
    lab.model.when("> and-now", [call(helper, "send", { to: "luna", text: "it-is-43" })]);
    const again = lab.model.prompt(
      call(asker, "send", { to: "nova", text: "and-now" }),
      call(asker, "wait", {}),
    );
    await lab.ok(["hcom", "ask", "luna", again]);
    assert.match((await lab.model.request(again, 2)).results[1], /> it-is-43/);
    await openUi(lab, asker, ["hcom", "resume", "luna"]);
    const later = lab.model.prompt(call(asker, "wait", { name: "nova" }));
    await lab.ok(["hcom", "ask", "luna", later]);
    assert.match((await lab.model.request(later, 1)).results[0], /nova is idle/);
    assert.equal(copies(lab, "> it-is-43"), 1);
  });
}

tmuxTest("without --team, the model's request is the plain harness's", async (lab) => {
  for (const harness of AGENTS) {
    const requests = [];
    for (const words of [[harness], ["hcom", harness]]) {
      const pane = await openUi(lab, harness, words);
      const prompt = lab.model.prompt({ shell: "echo hi" });
      await pane.submit(prompt);
      const { tools, body } = await lab.model.request(prompt, 1);
      const { system, messages, input } = JSON.parse(body);
      requests.push([
        tools,
        system?.length,
        (messages ?? input).map(({ role, type }) => role ?? type),
      ]);
      assert.doesNotMatch(body, /hcom/);
    }
    assert.deepEqual(requests[1], requests[0], harness);
  }
});
