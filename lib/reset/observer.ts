/** On `SessionStart` in tmux, tells the pane which session its harness has open. */
import { findCaller } from "../harness/caller.ts";
import type { Env } from "../system/environment.ts";
import { isSessionId } from "../system/ids.ts";
import type { JsonObject } from "../system/json.ts";
import { sameProcess } from "../system/process.ts";
import { inheritedPane, openPane } from "../terminal/open.ts";

export async function observeSession(
  { session_id: session, agent_id, subagentType }: JsonObject,
  env: Env,
): Promise<void> {
  const pane = inheritedPane(env);
  if (pane?.terminal !== "tmux" || !isSessionId(session) || agent_id || subagentType) return;
  const terminal = openPane(pane);
  const { agent } = await terminal.look();
  // A nested harness inherits the pane's variables, and a Codex hook may have another pane's.
  if (agent && agent.name !== "codex" && sameProcess(agent.process, findCaller(env).process)) {
    await terminal.report(agent, session);
  }
}
