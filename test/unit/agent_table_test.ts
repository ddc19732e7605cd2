import assert from "node:assert/strict";
import { agentTable } from "../../lib/cli/hcom/agent_table.ts";
import { widthOf } from "../../lib/system/columns.ts";
import { fc, property } from "./property.ts";

const word = (most) =>
  fc.string({ unit: fc.constantFrom(..."ab/日本😀é"), minLength: 1, maxLength: most });
const agent = fc.record({
  name: fc.stringMatching(/^[a-z]{1,24}$/),
  model: word(40),
  permissions: word(20),
  directory: word(80),
  waiting_for: word(30),
}).map((fields) => ({
  tool: "claude",
  status: "active",
  activity: "waiting",
  activity_since: "2027-01-01T00:00:00Z",
  context: { tokens: 1, window: 2 },
  pane: "%12",
  ...fields,
}));

Deno.test("a wide letter takes two columns, and an accent none", () => {
  assert.deepEqual(["ab", "日本", "😀", "e\u0301"].map(widthOf), [2, 4, 2, 1]);
});

property(
  "the table fits its terminal, with every name whole and the panes in line",
  [fc.array(agent, { minLength: 1, maxLength: 4 }), fc.integer({ min: 44, max: 140 })],
  (agents, columns) => {
    const [, ...rows] = agentTable(agents, { columns, now: Date.UTC(2027, 0, 2) }).split("\n");
    assert.deepEqual(rows.map((row) => row.split(" ")[0]), agents.map(({ name }) => name));
    assert.equal(new Set(rows.map(widthOf)).size, 1);
    assert(widthOf(rows[0]) <= columns);
  },
);
