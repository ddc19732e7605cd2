/** Folds the records of a rollout, as they are written, into what its thread is doing. Pure. */
import { asNumber, asObject, asText, isObject, type JsonObject } from "../../system/json.ts";
import type { Change, ContextUse, Settings } from "../live.ts";
import { isPlanning, isSettingsRecord, settingsIn } from "./rollout.ts";
import { nameOf, sandboxOf } from "./sandbox.ts";

/** The tools that open another thread. */
const OPENS_THREAD = /thread|agent|^exec$/;
/** The kinds of line that can change the state. The others, which can be huge, are not parsed. */
const AFFECTS_STATE =
  /"type":"(session_meta|turn_context)"|"payload":\{"type":"(task_\w+|turn_aborted|token_count|thread_settings_applied|\w+_call(_output)?)"/;

export function affectsState(prefix: string): boolean {
  return AFFECTS_STATE.test(prefix);
}

export class ThreadState {
  /** Whether it is a subagent's thread or a side chat, and so never the conversation in the UI. */
  isAside = false;
  hasHeader = false;
  /** When the running turn started. */
  runningSince: number | undefined;
  /** The start times of the newest two turns that a person started. */
  promptedAt: number[] = [];
  /** When a tool last gave its output. */
  outputAt = 0;
  turn: Change["turn"];
  folder: string | undefined;
  settings: Settings | undefined;
  context: ContextUse | undefined;
  /** Whether an approval would be put to a person. */
  asksPerson = true;
  /** The calls that have no output yet, by id. */
  #pending = new Map<unknown, string>();
  /** When the calls that open threads ran, by id. */
  #openings = new Map<unknown, { from: number; to: number }>();
  #loadedAt: number;

  /** A turn from before `loadedAt` that has no end was cut off, and is not running. */
  constructor(loadedAt: number) {
    this.#loadedAt = loadedAt;
  }

  get pendingTools(): string[] {
    return [...this.#pending.values()];
  }

  /** Whether one of this thread's tools could have opened a thread at this time. */
  wasOpeningAt(time: number): boolean {
    return this.#openings.values().some(({ from, to }) => from <= time && time <= to);
  }

  add(record: JsonObject): void {
    const payload = asObject(record.payload);
    const at = Date.parse(String(record.timestamp));
    if (record.type === "session_meta") {
      this.hasHeader = true;
      this.isAside ||= isObject(payload.source) || (payload.thread_source ?? "user") !== "user";
    } else if (isSettingsRecord(record)) {
      this.#addSettings(settingsIn(record), isPlanning(record));
    } else if (payload.type === "token_count") this.#addUsage(asObject(payload.info));
    else if (at >= this.#loadedAt) this.#addStep(payload, at);
  }

  #addSettings(settings: JsonObject, plans: boolean): void {
    const {
      cwd,
      model,
      effort,
      reasoning_effort,
      approvals_reviewer: reviewer,
      approval_policy: policy,
    } = settings;
    this.folder = asText(cwd) ?? this.folder;
    const sandbox = sandboxOf(settings, this.folder ?? "/");
    const level = asText(effort ?? reasoning_effort) ?? null;
    this.settings = {
      ...this.settings,
      ...(!plans && { ownEffort: level }),
      model: asText(model) ?? null,
      effort: level,
      permissions: nameOf(sandbox),
    };
    this.asksPerson = policy !== "never" && (reviewer ?? "user") === "user";
  }

  #addUsage({ last_token_usage: usage, model_context_window: window }: JsonObject): void {
    const tokens = asNumber(asObject(usage).total_tokens);
    if (tokens !== undefined) this.context = { tokens, window: asNumber(window) ?? null };
  }

  #addStep(
    { type, turn_id, turn_attribution, call_id, name, error }: JsonObject,
    at: number,
  ): void {
    if (type === "task_started") {
      this.runningSince = at;
      if (asObject(turn_attribution).turn_trigger === "user") {
        this.promptedAt = [...this.promptedAt.slice(-1), at];
      }
    } else if (type === "task_complete" || type === "turn_aborted") {
      const ending = error ? "failed" : "completed";
      this.turn = {
        id: String(turn_id),
        outcome: type === "turn_aborted" ? "interrupted" : ending,
      };
      this.runningSince = undefined;
      for (const id of this.#pending.keys()) this.#endCall(id, at);
    } else if (String(type).endsWith("_output")) this.#endCall(call_id, at);
    else if (call_id !== undefined) {
      this.#pending.set(call_id, String(name));
      if (OPENS_THREAD.test(String(name))) this.#openings.set(call_id, { from: at, to: Infinity });
    }
  }

  #endCall(id: unknown, at: number): void {
    this.#pending.delete(id);
    this.outputAt = at;
    const opening = this.#openings.get(id);
    if (opening) opening.to = at;
    // A lock is noticed within moments, so only the last few openings can still matter.
    if (this.#openings.size > 16) this.#openings.delete(this.#openings.keys().next().value);
  }
}
