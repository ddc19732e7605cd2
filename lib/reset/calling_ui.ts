/**
 * Lets the gate identify an agent that hcom launched. The gate runs as a hook of that agent's
 * harness, so it can go by its own ancestors and needs no pane.
 */
import type { Reset } from "../foreman/model.ts";
import { findCaller } from "../harness/caller.ts";
import { partOf } from "../harness/registry.ts";
import { asText, type JsonObject } from "../system/json.ts";
import { sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import type { Venue } from "../terminal/terminal.ts";
import { launchedUi } from "./venue.ts";

/**
 * The agent's UI, showing the session that the hook's payload names, since the launcher may not
 * have heard of that session yet. Refuses if the hook belongs to another agent.
 */
export function callingUi(store: Store, reset: Reset, payload: JsonObject): Venue {
  const ui = launchedUi(store, reset);
  const { process, server } = ui.row;
  // The nearest harness among the ancestors runs this hook. It is either the recorded process, or a
  // child of the agent's server or of a script that started the harness.
  const { process: nearest, ancestors } = findCaller({});
  const parent = ancestors.find(({ pid }) => pid === nearest.parent);
  const isOwn = sameProcess(nearest, process) || sameProcess(parent, server) ||
    (sameProcess(parent, process) && parent?.name !== nearest.name);
  if (!isOwn || payload.agent_id) {
    throw refuse("foreground_replaced", "This is not the agent whose context was reset.");
  }
  const look = ui.look.bind(ui);
  return Object.assign(ui, {
    look: async () => ({ ...await look(), hint: asText(payload.session_id) }),
  });
}

/** Whether the model has already spoken in the session that a hook names. */
export async function hasAnswered(
  runtime: string,
  { session_id, transcript_path }: JsonObject,
): Promise<boolean> {
  const session = { id: String(session_id), location: asText(transcript_path) ?? "" };
  const { entries } = (await partOf(runtime, "conversation")).since(session, 0);
  return entries.some(({ kind }) => kind === "message" || kind === "tool");
}
