import assert from "node:assert/strict";
import { foldControl } from "../../mod.ts";
import { controlLine } from "../../lib/launch/records.ts";
import { fc, property } from "./property.ts";

const ID = crypto.randomUUID();
const started = {
  sessionId: "s",
  cwd: "/é",
  interface: "pi-cli",
  owner: { pid: 7, startedAt: "b:1", executable: "/x" },
};
const LINES = {
  ready: controlLine(ID, { kind: "ready" }),
  refused: controlLine(ID, {
    kind: "refused",
    evidence: "spawn-not-attempted",
    reason: "cwd-refused",
  }),
  started: controlLine(ID, { kind: "started", ...started }),
  closed: controlLine(ID, { kind: "closed", exitCode: 2, cleanupComplete: true }),
};
const PROVES = {
  refused: "refused",
  "ready refused": "refused",
  "ready started": "started",
  "ready started closed": "closed",
};

Deno.test("a control stream cut at any byte is uncertain, unless it ends on a whole record", () => {
  for (const order of Object.keys(PROVES)) {
    const bytes = Buffer.from(order.split(" ").map((kind) => LINES[kind]).join(""));
    for (let end = 0; end <= bytes.length; end++) {
      const whole = order.split(" ").slice(
        0,
        bytes.subarray(0, end).filter((byte) => byte === 10).length,
      ).join(" ");
      assert.equal(
        foldControl(bytes.subarray(0, end), ID).state,
        bytes[end - 1] === 10 && PROVES[whole] || "uncertain",
      );
    }
  }
  assert.deepEqual(foldControl(LINES.ready + LINES.started + LINES.closed, ID), {
    state: "closed",
    ...started,
    exitCode: 2,
    cleanupComplete: true,
  });
});

property("only the three specified orders prove anything", [
  fc.array(fc.constantFrom(...Object.keys(LINES)), { maxLength: 4 }),
], (kinds) => {
  assert.equal(
    foldControl(kinds.map((kind) => LINES[kind]).join(""), ID).state,
    PROVES[kinds.join(" ")] ?? "uncertain",
  );
});

Deno.test("another launch, version or operation, or missing provenance, proves nothing", () => {
  const flawed = [
    LINES.refused.replace(ID, crypto.randomUUID()),
    LINES.refused.replace('"v":1', '"v":2'),
    LINES.refused.replace("interactive", "run"),
    LINES.refused.replace("spawn-not-attempted", "guess"),
    LINES.ready + LINES.started.replace('"startedAt":"b:1",', ""),
  ];
  for (const stream of flawed) assert.deepEqual(foldControl(stream, ID), { state: "uncertain" });
});
