/** The dialect of `pi --mode rpc`: ask for the effective settings, and only then submit the prompt. */
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import {
  abort,
  asData,
  type Dialect,
  emit,
  failed,
  mismatch,
  type Move,
  send,
} from "../dialect.ts";
import type { SavedSession } from "../saved.ts";
import { StreamDialect } from "./stream.ts";

const DIALOGS: readonly unknown[] = ["select", "confirm", "input", "editor"];

export class RpcDialect implements Dialect {
  #saved: SavedSession;
  #prompt: string;
  #stream = new StreamDialect();
  #awaited: string | undefined;
  #submitted = false;

  constructor(saved: SavedSession, prompt: string) {
    this.#saved = saved;
    this.#prompt = prompt;
  }

  open(): Move[] {
    return [this.#command("get_available_models")];
  }

  read(message: JsonObject): Move[] {
    if (message.type === "extension_ui_request" && DIALOGS.includes(message.method)) {
      return [
        send({ type: "extension_ui_response", id: message.id, cancelled: true }),
        emit({ kind: "warning", message: "A Pi extension opened a dialog, which was cancelled." }),
      ];
    }
    if (message.type !== "response") return this.#submitted ? this.#stream.read(message) : [];
    const command = this.#awaited;
    this.#awaited = undefined;
    if (command === undefined || message.id !== command) {
      return [abort("native-protocol-failed", "Pi sent a response that answers no open command.")];
    }
    if (message.success !== true) {
      return [
        abort(
          "native-protocol-failed",
          `Pi refused ${command}: ${asText(message.error) ?? "no message"}`,
        ),
      ];
    }
    const data = asObject(message.data);
    if (command === "get_available_models") return this.#models(data);
    if (command === "get_state") return this.#state(data);
    const taken = data.disposition === "handled"
      ? [failed("A Pi extension took the prompt, and no turn ran.")]
      : [];
    return [{ type: "phase", phase: "running" }, ...taken];
  }

  #command(type: string, fields: JsonObject = {}): Move {
    this.#awaited = type;
    return send({ id: type, type, ...fields });
  }

  /** Pi would send an unknown model as given, with another model's limits. */
  #models({ models }: JsonObject): Move[] {
    const { model, provider } = this.#saved;
    if (
      asList(models).map(asObject).some((known) =>
        known.id === model && known.provider === provider
      )
    ) {
      return [{ type: "phase", phase: "resume" }, this.#command("get_state")];
    }
    return [abort(
      "native-settings-mismatch",
      `The saved model ${provider}/${model} is no longer configured in Pi. The prompt was not ` +
        "sent. Add the model again, or choose another in Pi itself.",
    )];
  }

  #state(state: JsonObject): Move[] {
    const saved = this.#saved;
    const { provider, id } = asObject(state.model);
    const difference = mismatch("Pi", {
      session: [state.sessionId, saved.id],
      provider: [provider, saved.provider],
      model: [id, saved.model],
      "thinking level": [state.thinkingLevel, saved.effort],
    });
    if (difference) return [difference];
    this.#submitted = true;
    return [
      { type: "identity", sessionId: saved.id },
      { type: "phase", phase: "turn-start" },
      this.#command("prompt", { message: asData(this.#prompt, "/") }),
    ];
  }
}
