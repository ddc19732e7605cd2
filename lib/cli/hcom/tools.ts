/**
 * `hcom tool` and `hcom tools`: the tools of `--team`, as one call or as an MCP server. Only a
 * harness runs these commands.
 */
import { teamInstruction, teamTools } from "../../mail/team.ts";
import { callingTeammate, callTool } from "../../mail/tools.ts";
import type { Args } from "../../system/args.ts";
import { asObject, type JsonObject, parseObject } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import { print, printJson } from "../../system/output.ts";
import { messageOf } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";
import { VERSION } from "../../system/version.ts";
import { readInput } from "../input.ts";

const MAX_INPUT_MIB = 16;
const MCP_VERSION = "2025-06-18";
const NO_SUCH_METHOD = { code: -32601, message: "There is no such method." };

export async function tool(args: Args): Promise<void> {
  const [name] = args.expect(1);
  const env = Deno.env.toObject();
  const input = parseObject(await readInput("The input", "-", MAX_INPUT_MIB)) ?? {};
  using store = new Store(env);
  print(await callTool(name, { store, env, input, agent: callingTeammate(store, env) }));
}

export async function tools(): Promise<void> {
  const env = Deno.env.toObject();
  using store = new Store(env);
  // Take the name from the environment, as the launcher may not have recorded the harness yet.
  const name = env.HCOM_INSTANCE_NAME ?? "";
  const calls = new Map<unknown, AbortController>();

  async function call(id: unknown, params: JsonObject): Promise<JsonObject> {
    const { signal } = calls.getOrInsert(id, new AbortController());
    try {
      const [agent, input] = [callingTeammate(store, env), asObject(params.arguments)];
      const text = await callTool(params.name, { store, env, agent, input, signal });
      return { content: [{ type: "text", text }] };
    } catch (error) {
      return { content: [{ type: "text", text: messageOf(error) }], isError: true };
    } finally {
      calls.delete(id);
    }
  }

  const methods = new Map<unknown, (id: unknown, params: JsonObject) => unknown>([
    ["initialize", () => ({
      protocolVersion: MCP_VERSION,
      capabilities: { tools: {} },
      serverInfo: { name: "hcom", version: VERSION },
      instructions: teamInstruction(name),
    })],
    ["ping", () => ({})],
    ["tools/list", () => ({ tools: teamTools(name) })],
    ["tools/call", call],
  ]);
  for await (const line of readLines(Deno.stdin.readable, MAX_INPUT_MIB * 1024 * 1024)) {
    const { id, method, params } = parseObject(line) ?? {};
    if (method === "notifications/cancelled") calls.get(asObject(params).requestId)?.abort();
    if (id === undefined || method === undefined) continue;
    void Promise.resolve(methods.get(method)?.(id, asObject(params))).then((result) =>
      printJson({ jsonrpc: "2.0", id, ...(result ? { result } : { error: NO_SUCH_METHOD }) })
    );
  }
}
