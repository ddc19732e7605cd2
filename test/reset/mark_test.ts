/** `--reset-at`: an agent that resets by itself. */
import assert from "node:assert/strict";
import { running } from "../hcom/agents.ts";
import { tmuxTest } from "../lab/lab.ts";
import { arrivesOnce, launch, send } from "../mail/team.ts";
import { OPENING } from "./foreman.ts";
import { ASKS_FOR_HANDOFF, continuations, continued, talk } from "./launched.ts";

const MARK = ["--reset-at", "20000"];
const FULL = 30_000;

for (
  const [cause, handoff, sentence, resets] of [
    ["a new context that starts past the mark", { say: "go on" }, /started past 20000/, 1],
    ["a handoff that fails", { status: 400 }, /did not write its handoff/, 0],
  ] as const
) {
  tmuxTest(`${cause} turns --reset-at off, and the list says so`, async (lab) => {
    const pane = await launch(lab, "pi", "luna", ...MARK);
    lab.model.when(ASKS_FOR_HANDOFF, [handoff]);
    lab.model.when(OPENING, [{ tokens: FULL }]);
    await pane.submit(lab.model.prompt({ tokens: FULL }));
    await running(lab, "luna", ({ reset_off }) => reset_off);
    assert.match((await lab.ok(["hcom", "list"])).stderr, sentence);
    await talk(pane, lab.model.prompt({ tokens: FULL }));
    await send(lab, "luna", "a letter");
    await arrivesOnce(lab, "luna", "a letter");
    assert.deepEqual([lab.model.turns(ASKS_FOR_HANDOFF).length, continuations(lab).length], [
      1,
      resets,
    ]);
  });
}

tmuxTest("pi: past the mark, an open menu stays open", async (lab) => {
  const pane = await launch(lab, "pi", "luna", ...MARK);
  lab.model.when(ASKS_FOR_HANDOFF, [{ say: "the handoff" }]);
  const turn = Promise.withResolvers();
  const prompt = lab.model.prompt({ say: "all full", tokens: FULL, after: turn.promise });
  await pane.submit(prompt);
  await lab.model.request(prompt);
  await pane.submit("/model");
  await pane.shows("Enter to select");
  // The request for a handoff gets a receipt, whether Pi takes it or not.
  using receipts = Deno.watchFs(`${lab.state}/receipts`);
  turn.resolve();
  await receipts[Symbol.asyncIterator]().next();
  await running(lab, "luna", ({ activity, reset }) => activity === "idle" && reset === null);
  assert.deepEqual(
    [lab.model.turns(ASKS_FOR_HANDOFF), /Enter to select/.test(await pane.screen())],
    [
      [],
      true,
    ],
  );
  await pane.keys("Escape");
  await continued(lab, "the handoff");
});
