/** `hcom start`: gives a name to a caller that hcom did not launch. */
import { join } from "../../agent/join.ts";
import { checkName, checkTag } from "../../agent/names.ts";
import { agentNamed } from "../../agent/views.ts";
import { findCaller } from "../../harness/caller.ts";
import type { Args } from "../../system/args.ts";
import { print, printJson } from "../../system/output.ts";
import { Store } from "../../system/store.ts";

export async function start(args: Args): Promise<void> {
  args.expect(0);
  const name = args.has("as") ? checkName(args.need("as")) : undefined;
  const tag = args.has("tag") ? checkTag(args.need("tag")) : null;
  const env = Deno.env.toObject();
  using store = new Store(env, { create: true });
  const agent = agentNamed(store, await join(store, findCaller(env), env, name, tag));
  if (args.has("json")) printJson(agent);
  else print(`[hcom:${agent?.name}] principal ${agent?.principal}`);
}
