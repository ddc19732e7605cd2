/** The control records of `hcn interactive`, and what a stream of them proves. Pure. */
import { asObject, type JsonObject, parseObject } from "../system/json.ts";
import { LineSplitter } from "../system/lines.ts";
import { encode } from "../system/text.ts";

/** Why no process was created. */
export type LaunchReason =
  | "invalid-request"
  | "unsupported-interface"
  | "resume-unavailable"
  | "cwd-refused"
  | "executable-unavailable"
  | "spawn-rejected";

/** The agent's own process. On Linux `startedAt` is the boot id and the start time in ticks. */
export type Owner = { pid: number; startedAt: string; executable: string };

/** The process that was created, and what it was asked to open. */
export type Started = { sessionId: string; cwd: string; interface: string; owner: Owner };

/** How it ended. `exitCode` is null after a signal. */
export type Closed = { exitCode: number | null; cleanupComplete: boolean };

export type ControlRecord =
  | { kind: "ready" }
  | { kind: "refused"; evidence: "spawn-not-attempted"; reason: LaunchReason }
  | ({ kind: "started" } & Started)
  | ({ kind: "closed" } & Closed);

/** What a control stream proves. Only `refused` proves that no process was created. */
export type LaunchState =
  | { state: "refused"; reason: LaunchReason }
  | ({ state: "started" } & Started)
  | ({ state: "closed" } & Started & Closed)
  | { state: "uncertain" };

const REASONS: readonly LaunchReason[] = [
  "invalid-request",
  "unsupported-interface",
  "resume-unavailable",
  "cwd-refused",
  "executable-unavailable",
  "spawn-rejected",
];
const MAX_RECORD_BYTES = 16_384;
const UNCERTAIN: LaunchState = { state: "uncertain" };

export function controlLine(launchId: string, record: ControlRecord): string {
  return JSON.stringify({ v: 1, operation: "interactive", launchId, ...record }) + "\n";
}

function startedOf({ sessionId, cwd, interface: name, owner }: JsonObject): Started | undefined {
  const { pid, startedAt, executable } = asObject(owner);
  const whole = Number.isSafeInteger(pid) && (pid as number) > 0 &&
    [sessionId, cwd, name, startedAt, executable].every((text) =>
      typeof text === "string" && text !== ""
    );
  return whole
    ? { sessionId, cwd, interface: name, owner: { pid, startedAt, executable } } as Started
    : undefined;
}

function stateOf(records: JsonObject[]): LaunchState {
  const order = records.map(({ kind }) => kind).join(" ");
  const { evidence, reason, exitCode, cleanupComplete } = records.at(-1) ?? {};
  if (order === "refused" || order === "ready refused") {
    const known = REASONS.find((name) => name === reason);
    return known && evidence === "spawn-not-attempted"
      ? { state: "refused", reason: known }
      : UNCERTAIN;
  }
  const started = startedOf(records[1] ?? {});
  if (started && order === "ready started") return { state: "started", ...started };
  const closed = order === "ready started closed" && typeof cleanupComplete === "boolean" &&
    (exitCode === null || Number.isInteger(exitCode));
  return started && closed
    ? { state: "closed", ...started, exitCode: exitCode as number | null, cleanupComplete }
    : UNCERTAIN;
}

/**
 * Folds all that has been read from a control pipe. A torn record, another launch's record or an
 * impossible order makes the launch uncertain. The exit code plays no part, since it proves nothing.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { foldControl } from "@baton/baton";
 *
 * const launchId = crypto.randomUUID();
 * const ready = JSON.stringify({ v: 1, operation: "interactive", launchId, kind: "ready" });
 * assert.deepEqual(foldControl(ready + "\n", launchId), { state: "uncertain" });
 * ```
 */
export function foldControl(stream: string | Uint8Array, launchId: string): LaunchState {
  const bytes = typeof stream === "string" ? encode(stream) : stream;
  if (bytes.length > 3 * MAX_RECORD_BYTES) return UNCERTAIN;
  const splitter = new LineSplitter(Infinity);
  const records = Array.from(splitter.push(bytes), (line) => parseObject(line) ?? {});
  const ours = records.every((record) =>
    record.v === 1 && record.operation === "interactive" && record.launchId === launchId
  );
  return ours && splitter.rest().length === 0 ? stateOf(records) : UNCERTAIN;
}
