/** The error by which Baton says that it will not go on, and why. */
import type { Reason } from "./reasons.ts";

/** Baton will not go on. `reason` is a stable code; the message names the cause and the remedy. */
export class Refusal<Code extends string = string> extends Error {
  /** The code that programs branch on. */
  readonly reason: Code;

  /** Further facts for programs. */
  readonly details: Record<string, unknown>;

  /** Makes a refusal from its code and its sentence for people. */
  constructor(reason: Code, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.name = "Refusal";
    this.reason = reason;
    this.details = details;
  }
}

/** Every refusal is made here, so that its code is one from the catalogue. */
export function refuse<Code extends Reason>(
  reason: Code,
  message: string,
  details?: Record<string, unknown>,
): Refusal<Code> {
  return new Refusal(reason, message, details);
}

/** The code for any error. */
export function reasonOf(error: unknown): string {
  return error instanceof Refusal ? error.reason : "unexpected_error";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
