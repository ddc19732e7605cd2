/** `--reset-at` on each harness. */
import assert from "node:assert/strict";
import { agent, events, running } from "../hcom/agents.ts";
import { AGENTS } from "../lab/harnesses.ts";
import { tmuxTest } from "../lab/lab.ts";
import { eventually, Log } from "../lab/wait.ts";
import { arrivesOnce, copies, launch, send } from "../mail/team.ts";
import { ASKS_FOR_HANDOFF, continuations, continued, OLD_WORDS } from "../reset/launched.ts";

const MARK = ["--reset-at", "20000"];
const FULL = 30_000;

for (const harness of AGENTS) {
  tmuxTest(
    `${harness}: a job of five contexts has each step done once, with mail and a crash`,
    async (lab) => {
      const flags = harness === "claude" ? ["--allowedTools=Bash"] : [];
      const pane = await launch(lab, harness, "luna", ...MARK, ...flags);

      // The model knows only what its request says. It does the step that it was told, which fills its context.
      const done = new Log<number>();
      const gates = { letter: Promise.withResolvers(), crash: Promise.withResolvers() };
      const answer = ({ prompt, body }) => {
        const step = Number([...body.matchAll(/do-step-(\d)/g)].at(-1)[1]);
        if (prompt.includes(ASKS_FOR_HANDOFF)) {
          return {
            say: `do-step-${step + 1}`,
            tokens: FULL,
            after: step === 3 && gates.crash.promise,
          };
        }
        if (body.includes(`did-step-${step}`)) {
          return { tokens: step < 5 ? FULL : 100, after: step === 2 && gates.letter.promise };
        }
        done.push(step);
        return { shell: `echo did-step-${step}` };
      };
      lab.model.when("", (request) => Array(9).fill(answer(request)));

      await pane.submit(`${OLD_WORDS} do-step-1`);
      await lab.model.request("do-step-2", 1);
      await send(lab, "luna", "the first letter");
      gates.letter.resolve();
      await lab.model.requests.find(({ prompt, body }) =>
        prompt.includes(ASKS_FOR_HANDOFF) && body.includes("did-step-3")
      );
      await lab.tmux("kill-server");
      await eventually("its end", async () => (await agent(lab, "luna")).status === "inactive");
      gates.crash.resolve();
      await send(lab, "luna", "the second letter");
      await lab.ok(["hcom", "restore", "--continue"]);
      await done.find((step) => step === 5);

      await arrivesOnce(lab, "luna", "the second letter");
      assert.equal(copies(lab, "the first letter"), 1);
      assert.deepEqual(done.all, [1, 2, 3, 4, 5]);
      assert.deepEqual(continuations(lab).map(({ body }) => /did-step|old-context/.test(body)), [
        false,
        false,
        false,
        false,
      ]);
      assert.equal((await lab.ok(["hcom", "handoffs", "luna", "--json"])).json.length, 4);
      assert.equal((await agent(lab, "luna")).reset_off, null);
    },
  );
}

for (const harness of AGENTS) {
  tmuxTest(`${harness}: past the mark, a person who types comes first`, async (lab) => {
    const pane = await launch(lab, harness, "luna", ...MARK);
    lab.model.when(ASKS_FOR_HANDOFF, [{ say: "the handoff" }]);
    const turn = Promise.withResolvers();
    const prompt = lab.model.prompt({ say: "all full", tokens: FULL, after: turn.promise });
    await pane.submit(`${OLD_WORDS} ${prompt}`);
    await lab.model.request(prompt);
    // OpenCode drops what is typed while it leaves its home screen.
    if (harness === "opencode") await pane.shows("esc interrupt");
    const next = lab.model.prompt({ tokens: FULL });
    await pane.keys("-l", next);
    await pane.shows(next);
    turn.resolve();
    await pane.shows("all full");
    await running(lab, "luna", ({ activity, reset }) => activity === "idle" && reset === null);
    await pane.keys("Enter");
    const { body } = await lab.model.request(next);
    assert(body.includes(OLD_WORDS) && !body.includes(ASKS_FOR_HANDOFF));
    await continued(lab, "the handoff").catch(async () =>
      assert.fail(JSON.stringify([await agent(lab, "luna"), await events(lab)]))
    );
  });
}
