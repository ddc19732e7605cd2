/** The dialect of `pi --mode json` with `settings_check.mjs`, which reports before the model is called. */
import type { JsonObject } from "../../system/json.ts";
import type { Dialect, Move } from "../dialect.ts";
import { confirmed, unconfigured, type Wanted } from "./confirm.ts";
import { StreamDialect } from "./stream.ts";

export class HostedDialect implements Dialect {
  #wanted: Wanted;
  #stream = new StreamDialect();

  constructor(wanted: Wanted) {
    this.#wanted = wanted;
  }

  open(): Move[] {
    return [];
  }

  read(message: JsonObject): Move[] {
    switch (message.type) {
      case "baton_settings":
        return message.isConfigured
          ? confirmed(this.#wanted, message)
          : [unconfigured(this.#wanted)];
      // Pi names its session before any setting is known.
      case "session":
        return [];
      case "agent_start":
        return [{ type: "taken" }, ...this.#stream.read(message)];
      default:
        return this.#stream.read(message);
    }
  }
}
