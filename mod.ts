/**
 * Baton's API: list and inspect saved sessions, run one response or many, read the control records of
 * `hcn interactive`, and talk to hcom's agents.
 *
 * ```ts
 * import { inspectSession, listSessions, runResponse } from "@baton/baton";
 *
 * const cwd = Deno.cwd();
 * const [{ harness, id }] = await listSessions({ cwd });
 * const saved = await inspectSession({ harness, sessionId: id, cwd });
 * if (saved.status !== "available") throw new Error(saved.detail);
 *
 * const response = runResponse({
 *   harness,
 *   cwd,
 *   resume: id,
 *   fingerprint: saved.fingerprint,
 *   prompt: "Go on",
 *   onApproval: ({ details }) => confirm(details) ? "once" : "deny",
 * });
 * for await (const event of response) {
 *   if (event.kind === "message") console.log(event.text);
 *   if (event.kind === "failure") throw new Error(event.message);
 * }
 * ```
 *
 * @module
 */
export type * from "./lib/harness/events.ts";
export type { HarnessName } from "./lib/harness/registry.ts";
export type {
  Permissions,
  PermissionsReason,
  Reviewer,
  SettingsReason,
} from "./lib/harness/saved.ts";
export { type Agent, lookUpPrincipal, type Unresolved } from "./lib/agent/views.ts";
export {
  type AgentOptions,
  answerRequest,
  askAgent,
  listAgents,
  listRequests,
  readAnswers,
  receiveMessages,
  sendMessage,
  waitForAgents,
  type WaitingOptions,
} from "./lib/ask/api.ts";
export type { Answer, ApproveReason, WaitingRequest } from "./lib/ask/approve.ts";
export type { Delivery } from "./lib/agent/approvals.ts";
export type { Received } from "./lib/mail/listen.ts";
export type { MailState, MessageIntent } from "./lib/mail/model.ts";
export type { Draft, Sent } from "./lib/mail/send.ts";
export type { Waited } from "./lib/mail/wait.ts";
export {
  type Closed,
  foldControl,
  type LaunchReason,
  type LaunchState,
  type Owner,
  type Started,
} from "./lib/launch/records.ts";
export {
  inspectSession,
  type NativeSettings,
  type SessionAddress,
} from "./lib/settings/inspect.ts";
export { listSessions, type SessionQuery, type SessionRow } from "./lib/settings/list.ts";
export type { Env } from "./lib/system/environment.ts";
export { Refusal } from "./lib/system/refusal.ts";
export type { RunRequest } from "./lib/turn/request.ts";
export { type RunOptions, runResponse } from "./lib/turn/run.ts";
export { openSession, type Session, type SessionOptions } from "./lib/turn/session.ts";
export type { SessionRequest } from "./lib/turn/session_plan.ts";
export type { PortableOptions } from "./lib/harness/portable.ts";
