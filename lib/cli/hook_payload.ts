/** Reads the JSON object that a harness passes to a hook on stdin. */
import { type JsonObject, parseObject } from "../system/json.ts";
import { readAll } from "../system/lines.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** Returns undefined if the input is too large, or is not a JSON object. */
export async function readHookPayload(): Promise<JsonObject | undefined> {
  return parseObject(await readAll(Deno.stdin.readable, MAX_PAYLOAD_BYTES) ?? "");
}
