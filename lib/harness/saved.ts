/** A saved session as a value, and the reasons why there may be none. */
import type { JsonObject } from "../system/json.ts";
import { Refusal, refuse } from "../system/refusal.ts";
import type { SessionRef } from "./session.ts";

/** Why a session's settings are unavailable. */
export type SettingsReason =
  | "invalid-request"
  | "unsupported-harness"
  | "cwd-refused"
  | "session-unavailable"
  | "source-too-large"
  | "source-changed"
  | "source-incomplete"
  | "settings-unavailable";

/** Why a session's permissions are not `recorded`. */
export type PermissionsReason =
  | "permissions-unrecorded"
  | "approval-policy-unsupported"
  | "permission-profile-unsupported";

/** Who answers a session's approval requests. */
export type Reviewer = "user" | "automatic" | "unknown";

/** Permissions as `hcn inspect` reports them. `recorded` always means read-only. */
export type Permissions =
  | {
    status: "recorded";
    approvalPolicy: "on-request" | "never";
    filesystem: "read-only";
    network: "restricted";
    approvalsReviewer?: Reviewer;
  }
  | { status: "unavailable"; reason: PermissionsReason };

export interface SavedSession extends SessionRef {
  cwd: string;
  /** Null until a turn has recorded one. */
  model: string | null;
  effort: string | null;
  provider: string | null;
  /** The permissions in a few words, for people. */
  access: string;
  permissions?: Permissions;
  /** The only tools that it may have. Absent if it has the harness's usual ones. */
  tools?: string[];
  /** When its newest prompt was sent, where that is read. */
  promptedAt?: number;
  /**
   * Set if its real permissions are unknown, and the narrowest candidates were taken. It says why.
   */
  doubt?: string;
  /** The person left it for a conversation that has had no turn, so only its settings carry on. */
  isCleared?: boolean;
  /** The session is a subagent's, a review's or a side chat's, and is left out of lists. */
  isAside?: boolean;
}

/** Takes a file's records in order, and then says what they add up to. */
export interface Fold<Saved> {
  add(record: JsonObject): void;
  /** Undefined if the result needs a second read of the file, from its end. */
  result(): Saved | undefined;
}

/** The store has no such session, as opposed to one that cannot be used. */
export class NoSuchSession extends Refusal<SettingsReason> {
  constructor(id: string, root: string) {
    super(
      "session-unavailable",
      `There is no session ${id} in ${root}. Run \`hcn sessions --all\` to see the saved ones.`,
    );
  }
}

/** A file that has a session's name, and nothing that its harness could resume. */
export class EmptySession extends Refusal<SettingsReason> {
  constructor(path: string) {
    super("session-unavailable", `${path} holds no conversation yet. Start a new session.`);
  }
}

export function ambiguous(id: string, paths: readonly string[]): Refusal<SettingsReason> {
  return refuse(
    "session-unavailable",
    `Session ${id} has several files and none is provably the live one: ${paths.join(", ")}. ` +
      "Move the copies out of the store.",
  );
}

export function wrongHeader(path: string, id: string): Refusal<SettingsReason> {
  return refuse(
    "session-unavailable",
    `${path} does not hold session ${id} alone: a header is missing or names another session. ` +
      "Restore the file as its harness wrote it.",
  );
}

/** `problem` completes the sentence "In FILE, ...". */
export function badSettings(path: string, problem: string): Refusal<SettingsReason> {
  return refuse(
    "settings-unavailable",
    `In ${path}, ${problem}. Run one turn in the harness itself, with the settings you want.`,
  );
}

/** Model, effort and provider are free text, as long as an argument can carry it. */
export function isSetting(value: unknown): value is string {
  return typeof value === "string" && value.length > 0 && value.length <= 1024 &&
    !value.includes("\0") && value.isWellFormed();
}

/** Until when a launcher's report is known to have held. A session written later outranks it. */
export function watchedUntil({ at, heldUntil = 0 }: { at: number; heldUntil?: number }): number {
  return Math.max(at, heldUntil);
}
