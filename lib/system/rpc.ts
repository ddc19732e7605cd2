/** Numbers JSON-RPC requests and matches replies to them. A caller adds `jsonrpc` if its server wants it. */
import { asObject, asText, isObject, type JsonObject } from "./json.ts";

export type RpcId = string | number;

export type Incoming =
  | { type: "result"; id: number; method: string; result: JsonObject }
  | { type: "error"; id: number; method: string; code: unknown; message: string }
  | { type: "request"; id: RpcId; method: string; params: JsonObject }
  | { type: "notification"; method: string; params: JsonObject }
  | { type: "invalid" };

export class RpcLedger {
  #sent = 0;
  #awaited = new Map<number, string>();

  request(method: string, params: JsonObject): JsonObject & { id: number } {
    this.#awaited.set(++this.#sent, method);
    return { id: this.#sent, method, params };
  }

  /** The server numbers its requests too, so only a message without `method` can be a reply. */
  read(message: JsonObject): Incoming {
    const { id, method, result, error } = message;
    if (typeof method === "string") {
      const params = asObject(message.params);
      if (id === undefined) return { type: "notification", method, params };
      const valid = typeof id === "string" || Number.isSafeInteger(id);
      return valid ? { type: "request", id: id as RpcId, method, params } : { type: "invalid" };
    }
    const asked = typeof id === "number" && this.#awaited.get(id);
    if (!asked) return { type: "invalid" };
    this.#awaited.delete(id);
    if (isObject(error)) {
      const text = asText(error.message) ?? "no message";
      return { type: "error", id, method: asked, code: error.code, message: text };
    }
    return isObject(result) ? { type: "result", id, method: asked, result } : { type: "invalid" };
  }
}
