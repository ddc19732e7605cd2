/** Cuts the answer to one prompt out of what follows it in a session. Pure. */
import type { Entry } from "../harness/conversation.ts";
import type { Outcome } from "../harness/dialect.ts";
import type { TurnEvent } from "../harness/events.ts";

/** How long a turn may take to show as working, once its prompt has gone in. */
export const TURN_START_MS = 3000;

export class Reply {
  /** Set once the session shows that the turn is over. */
  outcome: Outcome | undefined;
  /** Another prompt came before the answer was complete, so what follows is not for this one alone. */
  isOvertaken = false;
  /** The model's last word was this error. The harness may still try again. */
  #error: string | undefined;
  #toolNames = new Map<unknown, string>();

  /** The events among these entries, as far as they belong to the answer. */
  read(entries: readonly Entry[]): TurnEvent[] {
    return entries.flatMap((entry) => this.outcome ? [] : this.#take(entry));
  }

  /** For a turn that has ended with no sign of it in the session. */
  end(status: Outcome["status"]): void {
    this.outcome ??= status === "failed"
      ? { status, message: this.#error ?? "The turn failed." }
      : { status };
  }

  #take(entry: Entry): TurnEvent[] {
    switch (entry.kind) {
      case "end":
        this.outcome = entry.outcome;
        return [];
      case "prompt":
        if (this.#error !== undefined) this.end("failed");
        else if (entry.isTyped) {
          [this.isOvertaken, this.outcome] = [true, { status: "interrupted" }];
        }
        return [];
      case "tool-result":
        return [{ ...entry, name: entry.name ?? this.#toolNames.get(entry.callId) }];
      default:
        if (entry.kind === "tool") this.#toolNames.set(entry.callId, entry.name);
        this.#error = entry.kind === "error" ? entry.message : undefined;
        // A session has only whole messages, and a host may read only tokens.
        return entry.kind === "message" ? [{ kind: "token", text: entry.text }, entry] : [entry];
    }
  }
}
