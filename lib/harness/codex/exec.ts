/** The dialect of `codex exec --json`. */
import { asObject, asText, type JsonObject } from "../../system/json.ts";
import { type Dialect, emit, failed, type Move } from "../dialect.ts";
import type { FailureClass } from "../events.ts";
import { readError } from "./errors.ts";
import { itemEvents, usageEvent } from "./items.ts";

export class ExecDialect implements Dialect {
  #started = false;
  #worked = false;

  refusedToStart(stderr: string): FailureClass | undefined {
    const refused = !this.#started && /^Not inside a trusted directory/m.test(stderr);
    return refused ? "trust-refused" : undefined;
  }

  read(message: JsonObject): Move[] {
    switch (message.type) {
      case "thread.started":
        this.#started = true;
        return [{ type: "identity", sessionId: asText(message.thread_id) ?? "" }];
      case "item.started":
      case "item.completed": {
        const item = asObject(message.item);
        this.#worked ||= item.type !== "error";
        return itemEvents(item, message.type === "item.completed").map(emit);
      }
      case "error":
        return [emit({ kind: "error", message: asText(message.message) ?? "" })];
      case "turn.failed":
        return [{
          type: "end",
          outcome: { status: "failed", ...readError(asObject(message.error)) },
        }];
      case "turn.completed":
        return [
          emit(usageEvent(asObject(message.usage))),
          // A prompt that a hook blocks looks like an empty, successful turn.
          this.#worked ? { type: "end", outcome: { status: "completed" } } : failed(
            "Codex ended the turn with no output. Check whether a hook blocked the prompt.",
          ),
        ];
      default:
        return [];
    }
  }
}
