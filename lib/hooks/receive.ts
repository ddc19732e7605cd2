/** The one receiver of a harness's command hooks, apart from the prompts that the gate judges. */
import { findCaller } from "../harness/caller.ts";
import type { Change } from "../harness/live.ts";
import { supports } from "../harness/registry.ts";
import { changeOf } from "../harness/report.ts";
import type { Env } from "../system/environment.ts";
import { isSessionId } from "../system/ids.ts";
import type { JsonObject } from "../system/json.ts";
import { sameProcess } from "../system/process.ts";
import { inheritedPane, openPane } from "../terminal/open.ts";

/** A subagent's hooks carry its parent's session, and must change nothing. */
function isSubagents({ agent_id, subagentType }: JsonObject): boolean {
  return Boolean(agent_id || subagentType);
}

/** Tells a tmux pane which session its harness has open. */
export async function reportToPane(payload: JsonObject, env: Env): Promise<void> {
  const { session_id: session } = payload;
  const pane = inheritedPane(env);
  if (pane?.terminal !== "tmux" || !isSessionId(session) || isSubagents(payload)) return;
  const terminal = openPane(pane);
  const { agent } = await terminal.look();
  // A nested harness inherits the pane's variables, and a server's hook may have another pane's.
  if (
    agent && !supports(agent.name, "server") && sameProcess(agent.process, findCaller(env).process)
  ) {
    await terminal.report(agent, session);
  }
}

/** What a payload says about the agent: ids and a tool's name, and none of its text. */
export function changeIn(payload: JsonObject): Change | undefined {
  const { hook_event_name: event, session_id: id, transcript_path: location, tool_name: tool } =
    payload;
  // A subagent's request is put to the same person, who is then needed all the same.
  if (event === "PermissionRequest") {
    return changeOf({ activity: { state: "waiting", waitingFor: tool } });
  }
  // A side thread has no file.
  return location && !isSubagents(payload) ? changeOf({ session: { id, location } }) : undefined;
}
