import { isSetting } from "../../harness/saved.ts";
import { noteMode, noteSession } from "../../identity/lifecycle.ts";
import type { Args } from "../../system/args.ts";
import { isSessionId } from "../../system/ids.ts";
import { parseObject } from "../../system/json.ts";
import { readAll } from "../../system/lines.ts";
import { Store } from "../../system/store.ts";

/** Prints nothing: a `SessionStart` hook's output would reach the model. */
export async function report(args: Args): Promise<void> {
  const [processId] = args.expect(1);
  const { session_id: id, transcript_path: file, agent_id: subagent, mode } =
    parseObject(await readAll(Deno.stdin.readable, 1 << 20) ?? "") ?? {};
  using store = new Store(Deno.env.toObject());
  if (isSetting(mode)) noteMode(store, processId, mode);
  // A side thread has no file, and a subagent is not the agent.
  if (isSessionId(id) && typeof file === "string" && !subagent) {
    noteSession(store, processId, id, file);
  }
}
