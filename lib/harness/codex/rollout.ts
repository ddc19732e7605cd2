/** Folds the records of a Codex rollout into its latest settings. */
import { asObject, asText, isAbsent, type JsonObject } from "../../system/json.ts";
import { badSettings, type Fold, isSetting, type SavedSession, wrongHeader } from "../saved.ts";
import { permissionsOf, reviewerOf } from "./permissions.ts";
import { type Sandbox, sandboxOf } from "./sandbox.ts";

export interface CodexSession extends SavedSession {
  sandbox: Sandbox;
  /** A policy's name, or a `granular` object. */
  approvalPolicy: unknown;
  reviewer: "user" | "auto_review";
}

const UPDATE = "thread_settings_applied";

export function isUpdate(record: JsonObject): boolean {
  return record.type === "event_msg" && asObject(record.payload).type === UPDATE;
}

export function isSettingsRecord(record: JsonObject): boolean {
  return record.type === "turn_context" || isUpdate(record);
}

/**
 * False if the first bytes of a line, whole or torn, prove that it holds no settings.
 * Codex writes `type` before `payload`, and first within it.
 */
export function mayHoldSettings(prefix: string): boolean {
  if (!prefix.trimStart().startsWith("{")) return false;
  const [, type, event] =
    /^\{(?:"timestamp":"[^"]*",)?(?:"ordinal":\d+,)?"type":"(\w+)"(?:,"payload":\{"type":"(\w+)")?/
      .exec(prefix) ?? [];
  return type === undefined || type === "turn_context" ||
    (type === "event_msg" && (event ?? UPDATE) === UPDATE);
}

export class RolloutFold implements Fold<CodexSession> {
  #path: string;
  #id: string;
  #header: JsonObject | undefined;
  #latest: { settings: JsonObject; isTurn: boolean; thread: unknown } | undefined;
  #provider: unknown;
  #reviewer: unknown;

  constructor(path: string, id: string) {
    this.#path = path;
    this.#id = id;
  }

  add(record: JsonObject): void {
    if (!this.#header || record.type === "session_meta") return this.#addHeader(record);
    if (!isSettingsRecord(record)) return;
    const payload = asObject(record.payload);
    const isTurn = record.type === "turn_context";
    const settings = isTurn ? payload : asObject(payload.thread_settings);
    this.#latest = { settings, isTurn, thread: payload.thread_id };
    // A turn may leave the reviewer out; an update must state it, or the old one no longer counts.
    this.#reviewer = settings.approvals_reviewer ?? (isTurn ? this.#reviewer : "unknown");
    if (!isTurn) this.#provider = settings.model_provider_id;
  }

  result(): CodexSession {
    if (!this.#header) throw wrongHeader(this.#path, this.#id);
    const { settings, isTurn, thread } = this.#latest ??
      { settings: { cwd: this.#header.cwd } as JsonObject, isTurn: true };
    const cwd = asText(settings.cwd);
    const effort = settings[isTurn ? "effort" : "reasoning_effort"] ?? null;
    const refuse = (what: string): Error =>
      badSettings(this.#path, `the latest settings record ${what}`);
    if (!isAbsent(thread) && thread !== this.#id) throw refuse("belongs to another thread");
    if (!cwd?.startsWith("/")) throw refuse("has no folder");
    if (this.#latest && !isSetting(settings.model)) throw refuse("has no model");
    if (effort !== null && !isSetting(effort)) throw refuse("has an effort that is not text");
    if (!isSetting(this.#provider)) throw refuse("has no provider");
    const reviewer = this.#reviewer === undefined ? undefined : reviewerOf(this.#reviewer);
    const sandbox = sandboxOf(settings, cwd);
    const policy = settings.approval_policy;
    return {
      id: this.#id,
      location: this.#path,
      cwd,
      model: asText(settings.model) ?? null,
      effort,
      provider: this.#provider,
      access: isAbsent(policy) ? "unrecorded" : `${sandbox.mode}, ${asText(policy) ?? "granular"}`,
      permissions: permissionsOf(settings, isTurn, reviewer),
      sandbox,
      approvalPolicy: policy ?? "on-request",
      reviewer: reviewer === "automatic" ? "auto_review" : "user",
    };
  }

  #addHeader(record: JsonObject): void {
    const payload = asObject(record.payload);
    // An older fork repeats its parent's header after its own.
    const allowed: unknown[] = [this.#id, this.#header?.forked_from_id ?? this.#id];
    if (record.type !== "session_meta" || !allowed.includes(payload.id)) {
      throw wrongHeader(this.#path, this.#id);
    }
    if (this.#header) return;
    this.#header = payload;
    this.#provider = payload.model_provider;
  }
}
