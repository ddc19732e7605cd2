/** How the gate knows a launched agent: it runs inside that agent's harness, so it needs no pane. */
import type { Reset } from "../foreman/model.ts";
import { findCaller } from "../harness/caller.ts";
import { partOf } from "../harness/registry.ts";
import { asText, type JsonObject } from "../system/json.ts";
import { sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import type { Venue } from "../terminal/terminal.ts";
import { launchedUi } from "./venue.ts";

/** The agent, with the session that its own hook names. That is known before its launcher has heard of it. */
export function callingUi(store: Store, reset: Reset, payload: JsonObject): Venue {
  const ui = launchedUi(store, reset);
  const { process, server } = ui.row;
  // The nearest harness is the one whose hook this is. A server or a launcher script may be its parent.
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
