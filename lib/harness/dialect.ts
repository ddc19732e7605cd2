/**
 * How a harness is run with no UI. Its dialect is a pure translator: it reads the harness's
 * messages, and returns moves for the state machine in `turn/machine.ts` to carry out.
 */
import type { Env } from "../system/environment.ts";
import { type JsonObject, sameJson } from "../system/json.ts";
import type { Access, Limits } from "./access.ts";
import type { ApprovalRequest, Choice, EvidenceReason, FailureClass, TurnEvent } from "./events.ts";
import type { NativeOption } from "./options.ts";
import type { SavedSession } from "./saved.ts";
import type { Place, SessionRef } from "./session.ts";

/** A choice with the native message that makes it. Hosts never see or write that message. */
export interface NativeChoice extends Choice {
  answer: JsonObject;
}

export interface NativeRequest {
  turnId: string;
  category: ApprovalRequest["category"];
  details: string;
  choices: NativeChoice[];
}

/** What a harness says about a failure. The first field that is present decides the class. */
export interface ErrorReport {
  /** What the harness's own error code means. */
  kind?: FailureClass;
  /** The status with which the provider answered. */
  httpStatus?: number;
  message: string;
}

export type Outcome =
  | { status: "completed" | "interrupted" }
  | ({ status: "failed" } & ErrorReport);

export type Move =
  | { type: "send"; message: JsonObject }
  | { type: "emit"; event: TurnEvent }
  | { type: "identity"; sessionId: string }
  /** The harness has answered its first message, and is opening the session. */
  | { type: "opening" }
  /** The settings are confirmed, so the harness may be given a prompt. */
  | { type: "ready" }
  /** The harness has accepted the last prompt, into a new turn or the running one. */
  | { type: "taken" }
  | { type: "rejected"; message: string }
  /** A turn begins, for the prompt with this ticket if it has one. It is ignored during a turn. */
  | { type: "begin"; ticket?: string }
  /** The harness has answered the messages of {@link Dialect.leave}, so its stdin may be closed. */
  | { type: "left" }
  /** An approval request. If it cannot be put to a person, `request` is a phrase that says why. */
  | { type: "ask"; key: string; request: NativeRequest | string; decline: JsonObject }
  | { type: "resolved"; key: string }
  | { type: "end"; outcome: Outcome }
  | { type: "abort"; reason: EvidenceReason; message: string };

export interface Dialect {
  /** The first messages. A dialect has this if the harness confirms its settings through it. */
  open?(): Move[];
  read(message: JsonObject): Move[];
  /**
   * Sends a prompt. No other follows until this one is `taken` or `rejected`. `ticket` is a UUID.
   */
  submit?(prompt: string, ticket: string): Move[];
  interrupt?(): Move[];
  /** Whether the harness has accepted a prompt whose turn has not begun. */
  owesTurn?(): boolean;
  /** What the harness must be sent before its stdin is closed. */
  leave?(): Move[];
  /** The class of a known refusal to start, for a harness that reports one only on stderr. */
  refusedToStart?(stderr: string): FailureClass | undefined;
}

/** Gives the agent's own binary and its variables, where the program on `PATH` only launches it. */
export type Unwrap = (program: string) => { program: string; env: Env };

/** How to run a harness with no UI. */
export interface Script {
  args: string[];
  /** Changes to the environment; an empty value removes a variable. */
  env?: Env;
  /** All of stdin, for a harness that reads its prompt once and is sent nothing more. */
  input?: string;
  /** The index of the argument that holds the prompt, if one must. */
  promptAt?: number;
  dialect: Dialect;
  unwrap?: Unwrap;
  /** How long each step of its start may take, if it needs longer than most. */
  stepMs?: number;
}

export interface OrdinaryRun<Saved> {
  place: Place;
  resume?: SessionRef;
  /** The settings of the resumed session, if they can be read. */
  saved?: Saved;
  /** `native` leaves the permissions to `passthrough`. If absent, those of `saved` apply. */
  access?: Access | "native";
  model?: string;
  effort?: string;
  provider?: string;
  passthrough: string[];
}

interface VerifiedRun<Saved> {
  place: Place;
  saved: Saved;
  /** When the permissions of `saved` are for this run only, the session as it must be left. */
  restore?: Saved;
  /** The one prompt, where a host's extensions must see it as they would in an ordinary run. */
  hostedPrompt?: string;
  /** Native arguments that only narrow the run, or load those extensions. */
  passthrough?: string[];
  /** The id for a fork, which then takes the prompt. It is set only for a `movesByFork` harness. */
  forkAs?: string;
  /** In place of the saved permissions. */
  access?: Access;
  /**
   * The options that the agent's UI was launched with. Those that no session records still apply.
   */
  options: NativeOption[];
}

export interface Headless<Saved extends SavedSession = SavedSession> {
  /** The valid efforts, for a harness that would only warn about any other. */
  efforts?: readonly string[];

  limits: Limits<Saved>;
  /** One response, from the command that a person would use for it. */
  ordinary(run: OrdinaryRun<Saved>, prompt: string): Script;
  /** The same settings, in a process that takes many prompts. A new session gets `id`, if it can. */
  lasting(run: OrdinaryRun<Saved>, id: string): Script;
  /** A run in which the harness confirms the saved settings before it is given the prompt. */
  verified(run: VerifiedRun<Saved>): Script;
}

/** The most requests that may be pending, and the most records held before the turn is acknowledged. */
export const MAX_WAITING = 32;

export function emit(event: TurnEvent): Move {
  return { type: "emit", event };
}

/** The events among these moves, for a reader that sends the harness nothing. */
export function emitted(moves: readonly Move[]): TurnEvent[] {
  return moves.flatMap((move) => move.type === "emit" ? move.event : []);
}

export function send(message: JsonObject): Move {
  return { type: "send", message };
}

export function abort(reason: EvidenceReason, message: string): Move {
  return { type: "abort", reason, message };
}

export function failed(message: string, cause: Omit<ErrorReport, "message"> = {}): Move {
  return { type: "end", outcome: { status: "failed", ...cause, message } };
}

/** An abort that names the first setting whose `[effective, saved]` values differ. */
export function mismatch(
  harness: string,
  settings: Record<string, [unknown, unknown]>,
): Move | undefined {
  const differing = Object.entries(settings).find(([, [effective, saved]]) =>
    !sameJson(effective, saved)
  );
  if (!differing) return undefined;
  const [name, [effective, saved]] = differing;
  return abort(
    "native-settings-mismatch",
    `${harness} would run with ${name} ${
      JSON.stringify(effective ?? null)
    }, but the session saved ` +
      `${JSON.stringify(saved)}. The prompt was not sent. Make that setting available again, or ` +
      "change it in the harness itself.",
  );
}

/** `[flag, value]`, or nothing without a value. */
export function flag(name: string, value: string | null | undefined): string[] {
  return value === undefined || value === null ? [] : [name, value];
}

/** One leading space keeps a prompt that starts with one of `triggers` from being a command. */
export function asData(prompt: string, triggers: string): string {
  return triggers.includes(prompt[0]) ? ` ${prompt}` : prompt;
}
