/** Baton will not go on. `reason` is a stable code; the message names the cause and the remedy. */
export class Refusal<Reason extends string = string> extends Error {
  /** The code that programs branch on. */
  readonly reason: Reason;

  /** Makes a refusal from its code and its sentence for people. */
  constructor(reason: Reason, message: string) {
    super(message);
    this.name = "Refusal";
    this.reason = reason;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
