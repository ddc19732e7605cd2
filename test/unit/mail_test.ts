import assert from "node:assert/strict";
import { Reply } from "../../lib/ask/reply.ts";
import { Standing } from "../../lib/live/standing.ts";
import { nextBatch } from "../../lib/mail/batch.ts";
import { parcelText } from "../../lib/mail/label.ts";
import { verdictOf } from "../../lib/mail/settle.ts";
import { fc, property } from "./property.ts";

const sender = (name) => ({ name, principal: name, isAgent: true });

const piece = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.constantFrom("\n", "\r", "\x1b[2J", "\u2028", "[hcom message 1"),
);
property("no text starts a line of its own in a parcel, or holds a control character", [
  fc.array(fc.array(piece).map((pieces) => pieces.join("")), { minLength: 1 }),
], (texts) => {
  const parcel = parcelText(texts.map((text, id) => ({ id, text, sender: sender("luna") })), "t");
  assert.equal(parcel.match(/^(?!> )/gm).length, texts.length + 1);
  assert.doesNotMatch(parcel, /(?![\n\t])\p{Cc}/u);
});

const message = fc.record({
  name: fc.constantFrom("a", "b"),
  isPrompt: fc.boolean(),
  size: fc.nat(9000),
});
property("parcels take every message once, and each sender's in order", [
  fc.array(message),
  fc.array(fc.boolean()),
], (drafts, idleness) => {
  const all = drafts.map(({ name, isPrompt, size }, id) => ({
    id,
    sender: sender(name),
    process: isPrompt ? {} : null,
    text: "x".repeat(size),
  }));
  const taken = [];
  for (let step = 0; taken.length < all.length; step++) {
    const isIdle = idleness[step] || step % 3 === 0;
    const batch = nextBatch(all.filter((mail) => !taken.includes(mail)), isIdle);
    assert(!isIdle || batch.length > 0);
    if (batch.some(({ process }) => process)) assert(isIdle && batch.length === 1);
    taken.push(...batch);
  }
  for (const name of ["a", "b"]) {
    const own = (list) => list.filter((mail) => mail.sender.name === name);
    assert.deepEqual(own(taken), own(all));
  }
});

Deno.test("only what provably never went in is sent again", () => {
  const receipts = [undefined, "returned", "refused", "queued", "entering", "entered"];
  const verdicts = (isFound, isLive) =>
    receipts.map((receipt) => verdictOf(isFound, receipt, isLive)).join(" ");
  assert.equal(verdicts(false, false), "waiting waiting refused unknown unknown unknown");
  assert.equal(verdicts(false, true), "waiting waiting refused unknown unknown delivered");
  assert.equal(verdicts(true, false), receipts.map(() => "delivered").join(" "));
});

const state = fc.constantFrom("working", "idle");
property("Escape holds mail until a new turn or conversation, however the reports are cut", [
  state,
  fc.nat(3),
  fc.nat(3),
  fc.boolean(),
], (first, working, idle, clears) => {
  const standing = new Standing();
  const turn = { id: "1", outcome: "interrupted" };
  standing.add({ session: { id: "a" }, activity: { state: "working" } });
  const states = [
    first,
    ...Array(first === "idle" ? 0 : working).fill("working"),
    ...Array(idle + 1).fill("idle"),
  ];
  for (const state of states) {
    standing.add({ turn, activity: { state } });
    assert.equal(standing.obstacle(), "escape");
  }
  standing.add(clears ? { session: { id: "b" } } : { turn, activity: { state: "working" } });
  assert.equal(standing.obstacle(), undefined);
});

const said = (text) => ({ kind: "message", role: "assistant", text });
const ends = [
  [[{ kind: "end", outcome: { status: "completed" } }], "completed"],
  [[{ kind: "prompt", text: "next", isTyped: true }], "interrupted"],
  [[{ kind: "error", message: "no" }, { kind: "prompt", text: "next" }], "failed"],
];
property(
  "a reply has nothing of the turn after it",
  [fc.constantFrom(...ends), fc.nat(6)],
  ([end, status], cut) => {
    const entries = [
      said("one"),
      { kind: "prompt", text: "joins" },
      said("two"),
      ...end,
      said("other"),
    ];
    const reply = new Reply();
    const events = [...reply.read(entries.slice(0, cut)), ...reply.read(entries.slice(cut))];
    assert.deepEqual(events.filter(({ kind }) => kind === "message"), [said("one"), said("two")]);
    assert.equal(reply.outcome.status, status);
  },
);
