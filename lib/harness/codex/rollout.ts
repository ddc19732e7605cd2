/** Folds the records of a Codex rollout into its latest settings. */
import { asObject, asText, isAbsent, type JsonObject } from "../../system/json.ts";
import { refuse } from "../../system/refusal.ts";
import { decode } from "../../system/text.ts";
import { badSettings, type Fold, isSetting, type SavedSession, wrongHeader } from "../saved.ts";
import { permissionsOf, reviewerOf } from "./permissions.ts";
import { type Sandbox, sandboxOf } from "./sandbox.ts";

export interface CodexSession extends SavedSession {
  sandbox: Sandbox;
  /** A policy's name, or a `granular` object. */
  approvalPolicy: unknown;
  reviewer: "user" | "auto_review";
  /**
   * Present in plan mode, where `effort` is that mode's. `ownEffort` is the one that comes back
   * when the person leaves it: null if they had chosen none, or if no record is from before it.
   */
  planning?: { ownEffort: string | null };
  /**
   * A launcher saw its last run use this model, so Codex's own resume will bring the model back.
   */
  wasWatched?: boolean;
  /** It differs from what its rollout records, so Codex cannot be left to restore it. */
  isChanged?: boolean;
}

const UPDATE = "thread_settings_applied";
const PREFIX_BYTES = 160;

/** The start of a rollout's line, which shows the kind of its record without parsing it. */
export function prefixOf(line: Uint8Array): string {
  return decode(line.subarray(0, PREFIX_BYTES));
}

export function isUpdate(record: JsonObject): boolean {
  return record.type === "event_msg" && asObject(record.payload).type === UPDATE;
}

export function isSettingsRecord(record: JsonObject): boolean {
  return record.type === "turn_context" || isUpdate(record);
}

/** Whether a header is that of a subagent, a review or a side chat. */
function isAside({ source, thread_source }: JsonObject): boolean {
  return "subagent" in asObject(source) || thread_source === "tui_side_chat";
}

/** The settings that a settings record of either kind holds. */
export function settingsIn(record: JsonObject): JsonObject {
  const payload = asObject(record.payload);
  return isUpdate(record) ? asObject(payload.thread_settings) : payload;
}

/** Whether a settings record was written in plan mode. */
export function isPlanning(record: JsonObject): boolean {
  return asObject(settingsIn(record).collaboration_mode).mode === "plan";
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
  /** Whether a record has come that is not a header. */
  #pastHeaders = false;
  #latest: { settings: JsonObject; isTurn: boolean; thread: unknown } | undefined;
  #planning = false;
  #ownEffort: unknown;
  #provider: unknown;
  #reviewer: unknown;

  constructor(path: string, id: string) {
    this.#path = path;
    this.#id = id;
  }

  add(record: JsonObject): void {
    if (!this.#header || record.type === "session_meta") return this.#addHeader(record);
    this.#pastHeaders = true;
    if (!isSettingsRecord(record)) return;
    const payload = asObject(record.payload);
    const isTurn = record.type === "turn_context";
    const settings = settingsIn(record);
    this.#planning = isPlanning(record);
    if (!this.#planning) this.#ownEffort = settings[isTurn ? "effort" : "reasoning_effort"];
    this.#latest = { settings, isTurn, thread: payload.thread_id };
    // A turn's record may omit the reviewer, which then stays as it was. If an update omits it, the
    // reviewer is unknown.
    this.#reviewer = settings.approvals_reviewer ?? (isTurn ? this.#reviewer : "unknown");
    if (!isTurn) this.#provider = settings.model_provider_id ?? "";
  }

  result(): CodexSession {
    if (!this.#header) throw wrongHeader(this.#path, this.#id);
    const { settings, isTurn, thread } = this.#latest ??
      { settings: { cwd: this.#header.cwd } as JsonObject, isTurn: true };
    const cwd = asText(settings.cwd);
    const effort = settings[isTurn ? "effort" : "reasoning_effort"] ?? null;
    const invalid = (what: string): Error =>
      badSettings(this.#path, `the latest settings record ${what}`);
    if (!isAbsent(thread) && thread !== this.#id) throw invalid("belongs to another thread");
    if (!cwd?.startsWith("/")) throw invalid("has no folder");
    if (this.#latest && !isSetting(settings.model)) throw invalid("has no model");
    if (effort !== null && !isSetting(effort)) throw invalid("has an effort that is not text");
    const provider = this.#provider;
    if (provider !== null && !isSetting(provider)) throw invalid("has no provider");
    const reviewer = this.#reviewer === undefined ? undefined : reviewerOf(this.#reviewer);
    const sandbox = sandboxOf(settings, cwd);
    // Codex has retired `on-failure`. Its successor also asks before a command leaves the sandbox.
    const { approval_policy: recorded } = settings;
    const policy = recorded === "on-failure" ? "on-request" : recorded;
    return {
      id: this.#id,
      location: this.#path,
      cwd,
      model: asText(settings.model) ?? null,
      effort,
      provider,
      access: isAbsent(policy) ? "unrecorded" : `${sandbox.mode}, ${asText(policy) ?? "granular"}`,
      permissions: permissionsOf(settings, isTurn, reviewer),
      sandbox,
      approvalPolicy: policy ?? "on-request",
      reviewer: reviewer === "automatic" ? "auto_review" : "user",
      ...(isAside(this.#header) && { isAside: true }),
      ...(this.#planning &&
        { planning: { ownEffort: isSetting(this.#ownEffort) ? this.#ownEffort : null } }),
    };
  }

  #addHeader(record: JsonObject): void {
    const payload = asObject(record.payload);
    if (!this.#header && record.type === undefined && record.id === this.#id) {
      throw refuse(
        "session-unavailable",
        `${this.#path} is in Codex's first format, which is too old to resume: it records no ` +
          "folder, model or permissions. Start a new session, and give it the file to read.",
      );
    }
    // An older fork repeats the headers of its ancestors after its own, and may not name them.
    if (this.#header && !this.#pastHeaders) return;
    const allowed: unknown[] = [this.#id, this.#header?.forked_from_id ?? this.#id];
    if (record.type !== "session_meta" || !allowed.includes(payload.id)) {
      throw wrongHeader(this.#path, this.#id);
    }
    if (this.#header) return;
    this.#header = payload;
    // Early releases name no provider. Codex then takes the config's.
    this.#provider = payload.model_provider ?? null;
  }
}
