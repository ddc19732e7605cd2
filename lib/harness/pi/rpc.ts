/** The dialect of `pi --mode rpc`: ask for the effective settings, and only then take prompts. */
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { abort, asData, type Dialect, emit, failed, type Move, send } from "../dialect.ts";
import { confirmed, unconfigured, type Wanted } from "./confirm.ts";
import { StreamDialect } from "./stream.ts";

const DIALOGS: readonly unknown[] = ["select", "confirm", "input", "editor"];
const SWALLOWED = "A Pi extension took the prompt, and no turn ran.";

export class RpcDialect implements Dialect {
  #wanted: Wanted;
  #stream = new StreamDialect();
  #awaited: string | undefined;
  #isReady = false;
  #isRunning = false;
  /** The ticket of the newest prompt. */
  #ticket: string | undefined;
  /** The ticket of the prompt whose turn is about to begin. */
  #opener: string | undefined;

  constructor(wanted: Wanted) {
    this.#wanted = wanted;
  }

  open(): Move[] {
    return [this.#command(this.#wanted.model ? "get_available_models" : "get_state")];
  }

  submit(prompt: string, ticket: string): Move[] {
    this.#ticket = ticket;
    return [this.#command("prompt", { message: asData(prompt, "/"), streamingBehavior: "steer" })];
  }

  interrupt(): Move[] {
    return [send({ type: "abort" })];
  }

  owesTurn(): boolean {
    return this.#opener !== undefined;
  }

  read(message: JsonObject): Move[] {
    if (message.type === "extension_ui_request" && DIALOGS.includes(message.method)) {
      return [
        send({ type: "extension_ui_response", id: message.id, cancelled: true }),
        emit({ kind: "warning", message: "A Pi extension opened a dialog, which was cancelled." }),
      ];
    }
    if (message.type === "response") {
      return message.command === "abort" ? [] : this.#response(message);
    }
    if (!this.#isReady) return [];
    if (message.type === "agent_settled") this.#isRunning = false;
    if (message.type !== "agent_start") return this.#stream.read(message);
    const ticket = this.#opener;
    this.#isRunning = true;
    this.#opener = undefined;
    return [{ type: "begin", ticket }, ...this.#stream.read(message)];
  }

  #command(type: string, fields: JsonObject = {}): Move {
    this.#awaited = type;
    return send({ id: type, type, ...fields });
  }

  #response({ id, success, error, data }: JsonObject): Move[] {
    const command = this.#awaited;
    this.#awaited = undefined;
    if (command === undefined || id !== command) {
      return [abort("native-protocol-failed", "Pi sent a response that answers no open command.")];
    }
    if (success !== true) {
      const message = `Pi refused ${command}: ${asText(error) ?? "no message"}`;
      return [
        command === "prompt"
          ? { type: "rejected", message }
          : abort("native-protocol-failed", message),
      ];
    }
    if (command === "prompt") return this.#taken(asObject(data).disposition);
    if (command === "get_available_models") return this.#models(asObject(data));
    this.#isReady = true;
    return confirmed(this.#wanted, asObject(data));
  }

  #taken(disposition: unknown): Move[] {
    if (disposition === "started") this.#opener ??= this.#ticket;
    if (disposition !== "handled") return [{ type: "taken" }];
    return this.#isRunning || this.#opener
      ? [{ type: "rejected", message: SWALLOWED }]
      : [{ type: "taken" }, { type: "begin", ticket: this.#ticket }, failed(SWALLOWED)];
  }

  #models({ models }: JsonObject): Move[] {
    const { model, provider } = this.#wanted;
    const isConfigured = asList(models).map(asObject).some((known) =>
      known.id === model && known.provider === provider
    );
    return isConfigured
      ? [{ type: "opening" }, this.#command("get_state")]
      : [unconfigured(this.#wanted)];
  }
}
