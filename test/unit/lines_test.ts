import assert from "node:assert/strict";
import { linesBackward, LineSplitter, LineTooLong } from "../../lib/system/lines.ts";
import { fc, property } from "./property.ts";

const text = fc.string({ unit: fc.constantFrom("a", "é", "😀", "\u2028", "\r", "\n", "\n", " ") });
const sizes = fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1 });
const decode = (bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes);

function chunks(whole: string, cuts: number[]) {
  const bytes = new TextEncoder().encode(whole);
  const parts = [];
  for (let at = 0; at < bytes.length; at += parts.at(-1).length) {
    parts.push(bytes.slice(at, at + cuts[parts.length % cuts.length]));
  }
  return parts;
}

function forward(parts, limit = Infinity) {
  const splitter = new LineSplitter(limit);
  const lines = parts.flatMap((part) => {
    const found = Array.from(splitter.push(part), decode);
    part.fill(0);
    return found;
  });
  return [...lines, decode(splitter.rest())];
}

property(
  "any chunking gives the same lines, even if each chunk's memory is reused",
  [text, sizes],
  (whole, cuts) => {
    assert.deepEqual(forward(chunks(whole, cuts)), whole.split("\n"));
  },
);

property("reading backward gives the same lines in reverse", [text, sizes], (whole, cuts) => {
  assert.deepEqual(
    Array.from(linesBackward(chunks(whole, cuts).reverse(), Infinity), decode),
    whole.split("\n").reverse(),
  );
});

property(
  "a line of exactly the limit passes, and one byte more does not",
  [text, sizes],
  (whole, cuts) => {
    const longest = Math.max(
      ...whole.split("\n").map((line) => new TextEncoder().encode(line).length),
    );
    fc.pre(longest > 0);
    assert.equal(forward(chunks(whole, cuts), longest).join("\n"), whole);
    assert.throws(() => forward(chunks(whole, cuts), longest - 1), LineTooLong);
    assert.throws(
      () => [...linesBackward(chunks(whole, cuts).reverse(), longest - 1)],
      LineTooLong,
    );
  },
);

property(
  "lines that come as text are the same lines, within the same limit",
  [
    fc.array(fc.constantFrom([97], [10], [10], [0xc3, 0xa9], [0xff], [0xef, 0xbb, 0xbf]), {
      size: "+1",
    }),
    fc.integer({ min: 4, max: 40 }),
  ],
  (pieces, limit) => {
    const read = (method: string) => {
      const splitter = new LineSplitter(limit);
      const asText = (line) => typeof line === "string" ? line : new TextDecoder().decode(line);
      try {
        return [...splitter[method](Uint8Array.from(pieces.flat())), splitter.rest()].map(asText);
      } catch (error) {
        return error.message;
      }
    };
    assert.deepEqual(read("pushAsText"), read("push"));
  },
);
