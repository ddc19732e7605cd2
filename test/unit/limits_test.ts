import assert from "node:assert/strict";
import { GRAMMAR } from "../../lib/harness/codex/grammar.ts";
import { contains } from "../../lib/harness/codex/reach.ts";
import { address } from "../../lib/harness/endpoint.ts";
import { splitForeign } from "../../lib/harness/options.ts";
import { fc, property } from "./property.ts";

const PATHS = [":root", "/a", "/a/b", "/a/b/c", "/a/d", "/e"];
const ACCESS = ["deny", "read", "write"];
const sandbox = fc.record({
  mode: fc.constant("custom"),
  rules: fc.dictionary(fc.constantFrom(...PATHS), fc.constantFrom(...ACCESS)),
  network: fc.boolean(),
});

/** The access to one file, by the longest rule above it. */
function accessTo(file: string, { rules }) {
  const rule = PATHS.findLast((path) =>
    path in rules && (path === ":root" || file.startsWith(`${path}/`))
  );
  return ACCESS.indexOf(rules[rule] ?? "deny");
}

property("one sandbox contains another exactly if it allows as much on every file", [
  sandbox,
  sandbox,
], (outer, inner) => {
  const files = PATHS.map((path) => `${path.replace(":root", "")}/file`);
  const allows = files.every((file) => accessTo(file, inner) <= accessTo(file, outer));
  assert.equal(contains(outer, inner), allows && (outer.network || !inner.network));
}, 2000);

Deno.test("a writable .git, a lost pattern and an unknown sandbox are all wider", () => {
  const custom = (rules) => ({
    mode: "custom",
    rules: { "/a": "write", ...rules },
    network: false,
  });
  assert.deepEqual([
    contains(custom({}), custom({ "/a/.git": "write" })),
    contains(custom({ "/a/**/*.env": "deny" }), custom({})),
    contains(custom({}), custom({ "/a/**/*.env": "deny" })),
    contains(custom({}), { mode: "unknown" }),
  ], [false, false, true, false]);
});

property("an address keeps no login, query or long word of its path", [
  fc.stringMatching(/^[A-Za-z0-9]{24,40}$/),
], (key) => {
  for (
    const url of [
      `https://u:${key}@host/v1`,
      `https://host/v1?key=${key}`,
      `https://host/${key}/v1`,
      `u:${key}@host`,
    ]
  ) {
    assert(!address(url).includes(key), url);
  }
  assert.equal(address("HTTPS://Host:443/v1/"), "https://host/v1");
});

Deno.test("options are picked out of another's command line in each spelling, and never from its prompt", () => {
  const words = "codex resume ID -sread-only --cd /x -c a=b --profile=p --yolo prompt -- -m no"
    .split(" ");
  assert.deepEqual(splitForeign(GRAMMAR, words), [["-s", "read-only"], ["-c", "a=b"], [
    "--profile",
    "p",
  ], ["--yolo"]]);
});
