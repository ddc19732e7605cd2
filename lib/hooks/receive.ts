/** The one receiver of a harness's command hooks, apart from the prompts that the gate judges. */
import { findCaller } from "../harness/caller.ts";
import { field } from "../harness/details.ts";
import { supports } from "../harness/registry.ts";
import { take } from "../harness/slot.ts";
import type { Env } from "../system/environment.ts";
import { isSessionId, newId } from "../system/ids.ts";
import { asObject, asText, type JsonObject, parseObject } from "../system/json.ts";
import { sameProcess } from "../system/process.ts";
import { inheritedPane, openPane } from "../terminal/open.ts";

/** A subagent's hooks carry its parent's session, and must change nothing. */
function isFromSubagent({ agent_id, subagentType }: JsonObject): boolean {
  return Boolean(agent_id || subagentType);
}

/** Tells a tmux pane which session its harness has open. */
export async function reportToPane(payload: JsonObject, env: Env): Promise<void> {
  const { session_id: session } = payload;
  const pane = inheritedPane(env);
  if (pane?.terminal !== "tmux" || !isSessionId(session) || isFromSubagent(payload)) return;
  const terminal = openPane(pane);
  const { agent } = await terminal.look();
  // A nested harness inherits the pane's variables, and a server's hook may have another pane's.
  if (
    agent && !supports(agent.name, "server") && sameProcess(agent.process, findCaller(env).process)
  ) {
    await terminal.report(agent, session);
  }
}

/** The category of a tool call that needs approval, and the lines that show what it would do. */
function describeCall(tool: unknown, input: unknown): { category: string; asked: string[] } {
  const command = asText(asObject(input).command);
  if (!command) {
    const asked = [...field("Tool", asText(tool)), ...field("Input", JSON.stringify(input))];
    return { category: "permissions", asked };
  }
  if (tool === "Bash") return { category: "command", asked: field("Command", command) };
  return { category: "file-change", asked: field("Change", command) };
}

/** The approval request that a `PermissionRequest` payload describes. */
function requestIn({ tool_name: tool, tool_input: input, cwd }: JsonObject): JsonObject {
  const { category, asked } = describeCall(tool, input);
  const { description } = asObject(input);
  const details = [
    ...asked,
    ...field("Reason", asText(description)),
    ...field("Folder", asText(cwd)),
  ];
  return { id: newId(), category, details: details.join("\n") };
}

/**
 * Takes the parcel of mail that waits in `slot`, and returns what the hook prints to add it to the
 * running turn. A subagent's hook takes nothing.
 */
export function mailFor(payload: JsonObject, slot: string): string | undefined {
  const parcel = isFromSubagent(payload) ? undefined : parseObject(take(slot) ?? "");
  if (!parcel) return undefined;
  Deno.writeTextFileSync(String(parcel.receipt), "entering", { mode: 0o600 });
  const { hook_event_name: hookEventName } = payload;
  // The model reads `additionalContext`, and the person sees `systemMessage`.
  return JSON.stringify({
    hookSpecificOutput: { hookEventName, additionalContext: parcel.text },
    systemMessage: parcel.text,
  });
}

/** What a payload says about the agent, as a report. */
export function reportIn(payload: JsonObject): JsonObject | undefined {
  const { hook_event_name: event, session_id: id, transcript_path: location, tool_name: tool } =
    payload;
  // A subagent's request is reported too, since the same person must answer it.
  if (event === "PermissionRequest") {
    return { activity: { state: "waiting", waitingFor: tool }, request: requestIn(payload) };
  }
  // A side thread has no session file, and is not reported as the agent's session.
  return location && !isFromSubagent(payload) ? { session: { id, location } } : undefined;
}
