/** The two messages that open every connection to a Codex app-server. */
import type { JsonObject } from "../../system/json.ts";
import { VERSION } from "../../system/version.ts";

/** The parameters of `initialize`. Naming a permission profile needs the experimental API. */
export const INITIALIZE: JsonObject = {
  clientInfo: { name: "baton", version: VERSION },
  capabilities: { experimentalApi: true },
};

export const INITIALIZED: JsonObject = { method: "initialized" };
