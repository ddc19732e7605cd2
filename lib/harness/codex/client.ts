/** Opens a connection to a Codex app-server, whatever carries it. */
import type { RpcClient } from "../../system/rpc_client.ts";
import { INITIALIZE, INITIALIZED } from "./handshake.ts";

/** Makes the handshake and returns the client. If the handshake fails, the client is closed. */
export async function initialize(client: RpcClient): Promise<RpcClient> {
  try {
    await client.call("initialize", INITIALIZE);
    client.notify(INITIALIZED);
    return client;
  } catch (error) {
    await client[Symbol.asyncDispose]();
    throw error;
  }
}
