/**
 * Says what kind of failure a Codex error is: by its code, or else by Codex's own opening words.
 */
import { asNumber, asObject, asText, type JsonObject } from "../../system/json.ts";
import type { ErrorReport } from "../dialect.ts";
import type { FailureClass } from "../events.ts";

/** The values of `codexErrorInfo`, which only app-server sends. */
const CODES = new Map<unknown, FailureClass>([
  ["rateLimitExceeded", "rate-limit"],
  ["usageLimitExceeded", "usage-limit"],
  ["apiKeySpendLimitExceeded", "quota"],
  ["projectSpendLimitExceeded", "quota"],
  ["organizationSpendLimitExceeded", "quota"],
  ["unauthorized", "auth"],
  ["serverOverloaded", "unavailable"],
  ["internalServerError", "unavailable"],
  ["flexUnavailable", "unavailable"],
  ["policyCapacityUnavailable", "unavailable"],
  ["modelNotFound", "unavailable"],
  ["httpConnectionFailed", "transport"],
  ["responseStreamConnectionFailed", "transport"],
  ["responseStreamDisconnected", "transport"],
  ["badRequest", "task"],
]);

const STATUS = /^(?:unexpected status|exceeded retry limit, last status:) (\d{3})\b/;

/** Only the start counts, because the message of a 400 is the provider's whole reply. */
const OPENINGS: [RegExp, FailureClass][] = [
  [/^You.ve hit your usage limit/, "usage-limit"],
  [/^(Quota exceeded\.|Your workspace is out of credits|You hit your spend cap)/, "quota"],
  [/^(rate limit exceeded|stream disconnected before completion: Rate limit)/, "rate-limit"],
  [/^Your (access token|authentication session) could not be refreshed/, "auth"],
  [/^(We.re currently experiencing high demand|Selected model is at capacity)/, "unavailable"],
  [/^(stream disconnected before completion|Connection failed:)/, "transport"],
];

export function readError({ message: text, codexErrorInfo: info }: JsonObject): ErrorReport {
  const message = asText(text) ?? "The turn failed.";
  // A code is a word, or an object whose one key is the word.
  const [code, details] = Object.entries(asObject(info))[0] ?? [info];
  const httpStatus = asNumber(asObject(details).httpStatusCode) ??
    Number(STATUS.exec(message)?.[1]);
  if (httpStatus >= 400) return { message, httpStatus };
  const kind = CODES.get(code) ?? OPENINGS.find(([opening]) => opening.test(message))?.[1];
  return { message, kind: kind ?? "task" };
}
