/** 1,000 messages from racing senders, while senders, launchers and real harnesses are killed. */
import assert from "node:assert/strict";
import { agent, seeded, sql } from "../hcom/agents.ts";
import { PROJECT } from "../lab/harnesses.ts";
import { type Lab, tmuxTest } from "../lab/lab.ts";
import { eventually } from "../lab/wait.ts";
import { launch, settled } from "./team.ts";

const SENDERS = ["a", "b", "c", "d"];
const ROUNDS = 6;
const SEED = Number(Deno.env.get("LAB_SEED") ?? 15);

/** Sends these numbers, and is killed once on the way. Returns the texts that it knows to be stored. */
async function sendRange(lab: Lab, name: string, first: number, end: number, killedAfter: number) {
  const start = (from: number) =>
    lab.spawn([
      Deno.execPath(),
      "run",
      "-A",
      `${PROJECT}/test/mail/sender.ts`,
      name,
      `${from}`,
      `${end}`,
    ]);
  const victim = start(first);
  await victim.event("stored", killedAfter);
  try {
    victim.child.kill("SIGKILL");
  } catch { /* it had finished */ }
  const { events: before } = await victim.done;
  // The one that it was at may or may not be stored.
  const { events: after, stderr } = await start(before.at(-1).number + 2).done;
  assert.equal(stderr, "");
  return [...before, ...after].map(({ number }) => `<${name}:${number}>`);
}

const ENDINGS = [
  ({ pid }) => [pid],
  ({ launcher }) => [launcher],
  ({ pid, launcher }) => [launcher, pid],
];

for (
  const [harness, each] of [["pi", 28], ["claude", 10], ["codex", 10], ["opencode", 10]] as const
) {
  tmuxTest(`${harness}: no message is lost in silence, and none comes twice`, async (lab) => {
    const below = seeded(SEED * 7919 + each);
    await launch(lab, harness, "luna");
    await lab.ok(["hcom", "ask", "luna", "hello"]);
    const stored: string[] = [];
    // OpenCode takes seconds to start, so it gets each ending once.
    const rounds = harness === "opencode" ? ENDINGS.length : ROUNDS;
    for (let round = 0; round < rounds; round++) {
      const { pid } = await agent(lab, "luna");
      const launcher = JSON.parse(sql(lab, "SELECT launcher FROM instances")[0].launcher).pid;
      const [ending, delay, first] = [ENDINGS[round % 3], below(120), round * each];
      const sending = SENDERS.map((name) =>
        sendRange(lab, name, first, first + each, 1 + below(each - 2))
      );
      // The seed chooses how far into a delivery the kill comes.
      await eventually(
        "a delivery",
        () => sql(lab, "SELECT 1 FROM mail WHERE state = 'sending'")[0],
      );
      await new Promise((resolve) => setTimeout(resolve, delay));
      for (const victim of ending({ pid, launcher })) Deno.kill(victim, "SIGKILL");
      stored.push(...(await Promise.all(sending)).flat());
      await lab.ok(["hcom", "stop", "luna"]);
      await lab.ok(["hcom", "resume", "luna", "--terminal", "tmux"]);
      await settled(lab, "luna");
    }
    await lab.ok(["hcom", "ask", "luna", "the-last-word"]);
    const history = (await lab.model.request("the-last-word")).body.match(/<\w:\d+>/g);

    // Each attempt has a ticket of its own, so a text that the model saw under two was sent twice.
    const tickets = new Map<string, Set<string>>();
    for (const { body } of lab.model.requests.all) {
      for (
        const [, parcel, ticket] of body.matchAll(/(\[hcom message.*?)\[end of hcom mail (\w+)/g)
      ) {
        for (const text of parcel.match(/<\w:\d+>/g)) {
          tickets.getOrInsert(text, new Set()).add(ticket);
        }
      }
    }
    assert.deepEqual([...tickets].filter(([, all]) => all.size > 1), []);
    assert.equal(new Set(history).size, history.length);

    const open = (await lab.ok(["hcom", "mail", "--json"])).json;
    assert.deepEqual(open.filter(({ state }) => state !== "unknown"), []);
    const unknown = open.map(({ text }) => text);
    assert.deepEqual(
      stored.filter((text) => !history.includes(text) && !unknown.includes(text)),
      [],
    );
    assert(
      stored.length >= rounds * SENDERS.length * (each - 1) && unknown.length < stored.length / 3,
    );
    for (const name of SENDERS) {
      const numbers = history.filter((text) => text[1] === name).map((text) =>
        parseInt(text.slice(3))
      );
      assert.deepEqual(numbers, numbers.toSorted((a, b) => a - b));
    }
    console.log(`${harness}: ${stored.length} stored, ${unknown.length} unknown`);
  });
}
