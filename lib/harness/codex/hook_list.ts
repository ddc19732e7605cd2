/** Asks Codex which hooks it has, and changes whether it trusts one. It runs only trusted hooks. */
import { which } from "../../system/executable.ts";
import { asList, asObject, type JsonObject } from "../../system/json.ts";
import { overStdio, RpcClient } from "../../system/rpc_client.ts";
import type { Place } from "../session.ts";
import { initialize } from "./client.ts";

/**
 * Starts a short-lived app-server to read and edit the config. Undefined if Codex is not installed.
 */
export async function configServer({ env, cwd }: Place): Promise<RpcClient | undefined> {
  const program = which("codex", env, cwd);
  if (!program) return undefined;
  const client = new RpcClient(overStdio({ program, args: ["app-server"], env, cwd }));
  try {
    return await initialize(client);
  } catch (error) {
    throw new Error(
      "`codex app-server` does not start. Run it to see why; its config may be invalid",
      { cause: error },
    );
  }
}

export async function promptHooks(client: RpcClient, cwd: string): Promise<JsonObject[]> {
  const { data } = await client.call("hooks/list", { cwds: [cwd] });
  return asList(asObject(asList(data)[0]).hooks).map(asObject).filter(({ eventName }) =>
    eventName === "userPromptSubmit"
  );
}

export function willRun({ enabled, trustStatus }: JsonObject): boolean {
  return enabled === true && (trustStatus === "trusted" || trustStatus === "managed");
}

/** Codex edits its own TOML, so the user's comments and layout stay. */
export async function setTrust(
  client: RpcClient,
  { key, currentHash }: JsonObject,
  trusted: boolean,
): Promise<void> {
  const value = trusted ? { trusted_hash: currentHash } : null;
  await client.call("config/batchWrite", {
    edits: [{ keyPath: `hooks.state.${JSON.stringify(key)}`, value, mergeStrategy: "replace" }],
  });
}
