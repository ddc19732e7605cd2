/** Names failures, so that a caller can tell a spent quota from a broken task. */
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

/** The first match decides. */
const SIGNS: [RegExp, FailureClass, Pick<Failure, "code" | "authKind">?][] = [
  [/weekly limit/i, "usage-limit", { code: "weekly-limit" }],
  [/session limit|5-hour limit/i, "usage-limit", { code: "session-limit" }],
  [/usage limit|hit your limit/i, "usage-limit", { code: "usage-limit" }],
  [/credit balance|out of credits/i, "quota", { code: "credits" }],
  [/quota/i, "quota", { code: "quota" }],
  [/rate.?limit|too many requests|\b429\b/i, "rate-limit", { code: "rate-limit" }],
  [/not logged in|no api key|please (run \/)?log ?in/i, "auth", { authKind: "not-logged-in" }],
  [/(token|session|credentials?) (has |have |is )?expired/i, "auth", { authKind: "expired" }],
  [/(invalid|incorrect) (x-)?api.?key|unauthorized|\b401\b/i, "auth", { authKind: "invalid-key" }],
  [/not inside a trusted directory/i, "trust-refused"],
  [
    /overloaded|high demand|service unavailable|model.{0,60}(not found|does not exist)|\b(50[0234]|529)\b/i,
    "unavailable",
  ],
  [
    /connection (refused|reset|error|failed)|stream disconnected|error sending request|ECONN|ENOTFOUND|fetch failed/i,
    "transport",
  ],
];

export function failure(kind: FailureClass, message: string, more: Partial<Failure> = {}): Failure {
  return { class: kind, retryable: RETRYABLE.includes(kind), message, ...more };
}

/** The failure that a harness's own words describe. */
export function classify(message: string, otherwise: FailureClass): Failure {
  const [, kind = otherwise, more] = SIGNS.find(([sign]) => sign.test(message)) ?? [];
  return failure(kind, message, more);
}

export const NO_ESCALATION = { mode: "none", detection: "none" } as const;

/** The two events of a response that was refused before any process was created. */
export function refusalEvents(
  { reason: issue, message }: Refusal<PlanReason>,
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
    ...(withEvidence && { nativeApproval }),
  });
  return [{ kind: "failure", ...refused }, {
    kind: "done",
    exitCode: null,
    cause: "failed",
    failure: refused,
  }];
}
