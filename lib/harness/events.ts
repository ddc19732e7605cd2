/** The events of one response, as `hcn run --json` writes them. */

/** What kind of failure ended a response. */
export type FailureClass =
  | "rate-limit"
  | "usage-limit"
  | "quota"
  | "auth"
  | "transport"
  | "unavailable"
  | "trust-refused"
  | "task"
  | "budget"
  | "rejected"
  | "native"
  | "timeout"
  | "internal";

/** Why a response was refused before any process was created. */
export type PlanReason =
  | "invalid-option-value"
  | "mutually-exclusive-options"
  | "prompt-flag-injection"
  | "unsupported-option"
  | "unsupported-harness"
  | "unsupported-on-resume"
  | "unknown-tool-name"
  | "invalid-tool-grant"
  | "no-session-mode"
  | "unknown-effort"
  | "invalid-env"
  | "native-settings-changed"
  | "native-settings-unavailable";

/** Why a verified response failed. */
export type EvidenceReason =
  | "request-refused"
  | "native-settings-changed"
  | "native-settings-unavailable"
  | "spawn-failed"
  | "native-settings-mismatch"
  | "native-protocol-failed"
  | "native-protocol-timeout"
  | "unsupported-native-interaction"
  | "approval-channel-lost"
  | "native-process-failed"
  | "native-process-ended"
  | "timeout"
  | "inactivity";

/** How far a verified response got. Only this tells whether the prompt may have been seen. */
export type Evidence = {
  phase: "preflight" | "initialize" | "resume" | "turn-start" | "running";
  process: "not-attempted" | "not-started" | "started" | "unknown";
  prompt: "not-submitted" | "submission-unknown" | "acknowledged";
  reason: EvidenceReason;
};

/**
 * Why a response did not complete. `retryable` describes the cause; it does not mean that the
 * prompt is safe to send again.
 */
export type Failure = {
  class: FailureClass;
  retryable: boolean;
  message: string;
  code?: string;
  authKind?: "not-logged-in" | "expired" | "invalid-key";
  issue?: PlanReason;
  supported?: string[];
  /** For an option that the harness lacks: its name, what to do, and the harnesses that have it. */
  option?: string;
  hint?: string;
  supportedBy?: { harness: string; spelling: string }[];
  nativeExitCode?: number;
  nativeApproval?: Evidence;
};

/** One answer that a request accepts. */
export type Choice = {
  id: string;
  label: string;
  scope: "once" | "turn" | "session" | "persistent" | "deny" | "cancel";
};

/** The harness waits for a person's decision. `details` is whole, and safe to print. */
export type ApprovalRequest = {
  v: 1;
  kind: "approval-request";
  requestId: string;
  sessionId: string;
  turnId: string;
  category: "command" | "file-change" | "permissions";
  details: string;
  choices: Choice[];
};

/** Why a decision was not passed on. */
export type DecisionReason =
  | "invalid-decision"
  | "decision-conflict"
  | "request-unavailable"
  | "choice-unavailable";

/** What became of a decision. */
export type Disposition = {
  v: 1;
  kind: "approval-disposition";
  id: string | null;
  requestId: string | null;
  status: "sent" | "rejected";
  reason?: DecisionReason;
};

/** Why a request stopped waiting. */
export type ClearReason = "native-resolved" | "turn-ended" | "process-ended" | "channel-failed";

/** The last event of every response. */
export type Done = {
  kind: "done";
  exitCode: number | null;
  cause: "clean" | "awaiting-input" | "limit" | "killed" | "crash" | "failed" | "stall";
  failure?: Failure;
  escalation?: { mode: QuestionMode; detection: "none" | "block" | "malformed" };
};

/** Whether the model is told to ask when it is unsure, to assume, or nothing. */
export type QuestionMode = "none" | "ask" | "assume";

/** What the model asked in place of an answer. */
export type Question = {
  kind: "question";
  question: string;
  options: string[];
  recommended?: string;
};

/** How a capability is known. */
export type Claim = {
  source: "runtime-verified" | "curated" | "unknown";
  confidence: "high" | "medium" | "none";
};

/** What a harness can do in the mode that it runs in. */
export type Capabilities = Claim & {
  vision: boolean;
  images: boolean;
  streaming: "token" | "message" | "none";
  session: boolean;

  escalation: { supported: boolean } & Claim;
};

/** Everything that a response reports. */
export type TurnEvent =
  | {
    kind: "identity";
    sessionId: string;
    authority: "caller-assigned" | "harness-minted";
    capabilities: Capabilities;
    resumeLast?: true;
  }
  | { kind: "token"; text: string }
  | { kind: "message"; role: "assistant"; text: string }
  | { kind: "progress"; label: string }
  | { kind: "tool"; name: string; input?: unknown; callId?: string }
  | { kind: "tool-result"; name?: string; callId?: string; result?: unknown; isError?: boolean }
  | {
    kind: "usage";
    scope: "message" | "turn" | "session";
    inputTokens?: number;
    outputTokens?: number;
    cacheReadTokens?: number;
    cacheWriteTokens?: number;
    reasoningTokens?: number;
    totalTokens?: number;
    costUsd?: number;
    inputIncludesCache: boolean;
  }
  | { kind: "compaction"; state: "started" | "compacted" | "failed" | "aborted" }
  | { kind: "limit"; code: string; message: string }
  | { kind: "warning"; message: string }
  | {
    kind: "error";
    message: string;
    terminal?: boolean;
    denial?: { tool: string; reason: string };
  }
  | Question
  | ApprovalRequest
  | Disposition
  | { v: 1; kind: "approval-cleared"; requestId: string; reason: ClearReason }
  | ({ kind: "failure" } & Failure)
  | Done;

/** Why a session did not take an input. After `write-failed`, it may have arrived all the same. */
export type InputReason = "closed" | "no-open-question" | "native-rejected" | "write-failed";

/** The last event of every session. */
export type SessionClosed = Omit<Done, "kind" | "escalation"> & { kind: "closed" };

/** Everything that a session reports: the events of its turns, and those that frame them. */
export type SessionEvent =
  | {
    kind: "session";
    /** The id that the caller gave, or else the harness's own. */
    sessionId: string;
    harness: string;
    hcn: string;
    questions: QuestionMode;
    origin: "fresh" | "resumed";
  }
  | { kind: "disposition"; id: string; disposition: "started" | "rejected"; reason?: InputReason }
  /** `id` is the input that opened it. A turn that the harness began by itself has none. */
  | { kind: "turn"; turnId: string; id?: string }
  | TurnEvent
  | SessionClosed;
