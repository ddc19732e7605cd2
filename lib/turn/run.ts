/** One response as an async iterator, for programs. */
import type { ApprovalRequest, TurnEvent } from "../harness/events.ts";
import { newId } from "../system/ids.ts";
import { Refusal } from "../system/refusal.ts";
import { decision } from "./approvals.ts";
import { Connection } from "./connection.ts";
import { refusalEvents } from "./failure.ts";
import { planTurn } from "./plan.ts";
import type { RunRequest } from "./request.ts";

/** A request for one response, with the means to steer it. */
export interface RunOptions extends RunRequest {
  /**
   * Answers each approval request with the id of one of its choices. It needs a fingerprinted,
   * read-only session of a harness that relays them. Without it, requests are declined.
   */
  onApproval?(request: ApprovalRequest): string | Promise<string>;
  /** Ends the response and every process that it started. */
  signal?: AbortSignal;
}

/** Puts a request to `onApproval`. If it throws or picks no offered choice, the response ends. */
async function answer(
  turn: Connection,
  request: ApprovalRequest,
  ask: NonNullable<RunOptions["onApproval"]>,
): Promise<void> {
  const choiceId = await Promise.try(ask, request).catch(() => undefined);
  const choice = request.choices.find(({ id }) => id === choiceId);
  if (choice) turn.decide(decision(newId(), request.requestId, choice.id));
  else {
    turn.abort({
      reason: "approval-channel-lost",
      message: "onApproval threw, or returned a choice that was not offered.",
    });
  }
}

/**
 * Runs one response and yields its events. The last is always `done`, also after a refusal.
 * Leaving the loop early stops the harness. If `signal` has aborted before the harness starts, its
 * reason is thrown and nothing runs.
 *
 * ```ts
 * import { listSessions, runResponse } from "@baton/baton";
 *
 * const [{ harness }] = await listSessions();
 * const signal = AbortSignal.timeout(60_000);
 * for await (const event of runResponse({ harness, prompt: "Say hello", signal })) {
 *   if (event.kind === "message") console.log(event.text);
 *   if (event.kind === "failure") throw new Error(event.message);
 * }
 * ```
 */
export async function* runResponse(options: RunOptions): AsyncGenerator<TurnEvent> {
  const { onApproval, signal } = options;
  const plan = await planTurn(options, onApproval !== undefined).catch((error) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  if (plan instanceof Refusal) return yield* refusalEvents(plan, options.fingerprint !== undefined);
  signal?.throwIfAborted();
  const turn = new Connection(plan);
  const stop = (): void =>
    turn.abort({ reason: "stopped", message: "The caller aborted the response." });
  signal?.addEventListener("abort", stop);
  try {
    for await (const event of turn.events) {
      if (event.kind === "approval-request" && onApproval) answer(turn, event, onApproval);
      yield event;
    }
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
