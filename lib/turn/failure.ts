/** Classifies failures, so that a caller can tell a spent quota from a broken task. */
import type { ErrorReport } from "../harness/dialect.ts";
import type { Evidence, Failure, FailureClass, PlanReason, TurnEvent } from "../harness/events.ts";
import type { Refusal } from "../system/refusal.ts";

const RETRYABLE: readonly FailureClass[] = [
  "rate-limit",
  "usage-limit",
  "quota",
  "auth",
  "transport",
  "unavailable",
  "trust-refused",
];

const LIMITS: readonly FailureClass[] = ["rate-limit", "usage-limit", "quota"];

type Sign = [words: RegExp, kind: FailureClass, more?: Pick<Failure, "code" | "authKind">];

/**
 * The phrases that mark each class of failure. The first match decides. A bare number such as 429
 * is not among them, because it may be a line number or a count.
 */
const SIGNS: Sign[] = [
  [/weekly limit/i, "usage-limit", { code: "weekly-limit" }],
  [/session limit|5-hour limit/i, "usage-limit", { code: "session-limit" }],
  [/usage limit|hit your limit/i, "usage-limit", { code: "usage-limit" }],
  [/credit balance|out of credits/i, "quota", { code: "credits" }],
  [/insufficient_quota|exceeded your current quota|^quota exceeded\./i, "quota", { code: "quota" }],
  [/rate.?limit|too many requests|RESOURCE_EXHAUSTED/i, "rate-limit", { code: "rate-limit" }],
  [/(token|session|credentials?) (has |have |is )?expired/i, "auth", { authKind: "expired" }],
  [/(invalid|incorrect) (x-)?api.?key/i, "auth", { authKind: "invalid-key" }],
  [/not logged in|no api key|please (run \/)?log ?in/i, "auth", { authKind: "not-logged-in" }],
  [/unauthorized/i, "auth", { authKind: "invalid-key" }],
  [/overloaded|service unavailable|model.{0,60}(not found|does not exist)/i, "unavailable"],
  [/connection (refused|reset|error|failed)|ECONN|ENOTFOUND|fetch failed/i, "transport"],
];

export function failure(kind: FailureClass, message: string, more: Partial<Failure> = {}): Failure {
  return { class: kind, retryable: RETRYABLE.includes(kind), message, ...more };
}

function classOfStatus(status: number, message: string): FailureClass {
  if (status === 429) return "rate-limit";
  if (status === 401) return "auth";
  if (status >= 500) return "unavailable";
  if (status === 404 && /model/i.test(message)) return "unavailable";
  // Anthropic reports a spent balance as a bad request.
  return status === 402 || /Your credit balance is too low/.test(message) ? "quota" : "task";
}

/**
 * The failure that a harness's error event reports. A native code or an HTTP status decides the
 * class. The message can then only tell one limit from another, or say what is wrong with a login.
 */
export function classify({ kind, httpStatus, message }: ErrorReport): Failure {
  const given = kind ?? (httpStatus === undefined ? undefined : classOfStatus(httpStatus, message));
  const fits = (found: FailureClass): boolean =>
    given === undefined || found === given || (LIMITS.includes(given) && LIMITS.includes(found));
  const sign = SIGNS.find(([words, found]) => fits(found) && words.test(message));
  const [, signed, more] = sign ?? [];
  const found = signed ?? given ?? "task";
  return failure(found, message, {
    ...(LIMITS.includes(found) && { code: found }),
    ...(found === "auth" && httpStatus === 401 && { authKind: "invalid-key" }),
    ...more,
  });
}

export const NO_ESCALATION = { mode: "none", detection: "none" } as const;

/** The two events of a response that was refused before any process was created. */
export function refusalEvents(
  { reason: issue, message, details }: Refusal<PlanReason>,
  withEvidence: boolean,
): TurnEvent[] {
  const aboutSettings = issue === "native-settings-changed" ||
    issue === "native-settings-unavailable";
  const nativeApproval: Evidence = {
    phase: "preflight",
    process: "not-attempted",
    prompt: "not-submitted",
    reason: aboutSettings ? issue : "request-refused",
  };
  const refused = failure("rejected", message, {
    issue,
    supported: [],
    ...details,
    ...(withEvidence && { nativeApproval }),
  });
  return [{ kind: "failure", ...refused }, {
    kind: "done",
    exitCode: null,
    cause: "failed",
    failure: refused,
  }];
}
