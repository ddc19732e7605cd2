import assert from "node:assert/strict";
import { readError } from "../../lib/harness/codex/errors.ts";
import { classify } from "../../lib/turn/failure.ts";
import { verdictOf } from "../../lib/turn/verdict.ts";
import { fc, property } from "./property.ts";

const named = ({ class: kind, code, authKind }) => [kind, code ?? authKind].join(" ").trim();

Deno.test("an error's code or status decides its class, and its words only without one", () => {
  const cases = [
    [{ message: "Overloaded" }, "unavailable"],
    [{ message: "Connection error." }, "transport"],
    [{ message: "TypeError at stream.js:429:9, line 503" }, "task"],
    [{ httpStatus: 429, message: "the token has expired" }, "rate-limit rate-limit"],
    [{ httpStatus: 429, message: "You exceeded your current quota" }, "quota quota"],
    [{ httpStatus: 400, message: "Your credit balance is too low" }, "quota credits"],
    [{ httpStatus: 400, message: "rate_limit is not a field" }, "task"],
    [{ httpStatus: 401, message: "OAuth token has expired. Please run /login" }, "auth expired"],
    [{ httpStatus: 503, message: "usage limit table is locked" }, "unavailable"],
    [{ kind: "rate-limit", message: "You've hit your weekly limit" }, "usage-limit weekly-limit"],
    [readError({ message: "You've hit your usage limit." }), "usage-limit usage-limit"],
    [readError({ message: "no", codexErrorInfo: "projectSpendLimitExceeded" }), "quota quota"],
    [readError({ message: "stream disconnected before completion: eof" }), "transport"],
    [readError({ message: '{"error":"You\'ve hit your usage limit"}' }), "task"],
  ];
  for (const [report, expected] of cases) {
    assert.equal(named(classify(report)), expected, report.message);
  }
});

const NOISE = ["", "429", "rate limit", "usage limit", "Not logged in", "ECONNRESET", "\n", " "];

property("whatever a crash prints once the prompt is sent, it is not retryable", [
  fc.array(fc.constantFrom(...NOISE)),
  fc.option(fc.integer({ min: 0, max: 255 })),
  fc.boolean(),
], (words, code, verified) => {
  const ending = { harness: "h", promptSent: true, verified, code, stderr: words.join("") };
  const { failure } = verdictOf(ending);
  assert.deepEqual([failure.retryable, failure.code], [false, undefined]);
});
