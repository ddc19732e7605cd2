import assert from "node:assert/strict";
import * as node from "node:path";
import { parseTime } from "../../lib/system/dates.ts";
import { basename, dirname, resolve } from "../../lib/system/paths.ts";
import { fc, property } from "./property.ts";

const path = fc.array(fc.constantFrom("/", "/", ".", "..", "a", "é b", "\\", "~"), { maxLength: 9 })
  .map((pieces) => pieces.join(""));

property("paths come out as those of node:path", [path, path, path], (a, b, c) => {
  assert.equal(resolve(a, b, c), node.resolve(a, b, c));
  assert.equal(basename(a), node.basename(a));
  // Node keeps both slashes of a path that starts with two.
  assert.equal(dirname(a), node.dirname(a).replace(/^\/\/$/, a[2] === "/" ? "//" : "/"));
}, 2000);

Deno.test("a day that does not exist is no time", () => {
  assert.deepEqual(
    ["2028-02-29", "2027-02-29", "2027-02-30T10:00:00Z", "2027-01-31T23:00:00-05:00", "1 May"]
      .map(parseTime),
    [Date.UTC(2028, 1, 29), undefined, undefined, Date.UTC(2027, 1, 1, 4), undefined],
  );
});
