/** The lasting record of what happened to each principal. It holds ids and codes, never text. */
import type { TurnOutcome } from "../harness/live.ts";
import type { JsonObject } from "../system/json.ts";
import type { Store } from "../system/store.ts";
import type { Instance } from "./model.ts";

export interface AgentEvent {
  id: number;
  ts: string;
  type:
    | "life"
    | "session"
    | "prompt"
    | "approval"
    | "activity"
    | "settings"
    | "message"
    | "mail"
    | "reset";
  instance: string;
  principal: string;
  data: JsonObject;
}

interface EventFilter {
  instance?: string;
  principal?: string;
}

/** Appends an event to the agent's history, and returns the event's id. */
export function record(
  store: Store,
  { name, principal, processId }: Pick<Instance, "name" | "principal"> & { processId?: string },
  type: AgentEvent["type"],
  action: string,
  facts: JsonObject = {},
): number {
  const data = { action, process_id: processId, ...facts };
  return store.insert("events", {
    ts: new Date().toISOString(),
    type,
    action,
    instance: name,
    principal,
    data,
  });
}

/**
 * The newest `last` events whose id is above `after`, oldest first. A `last` of -1 gives them all.
 */
export function readEvents(
  store: Store,
  filter: EventFilter,
  last: number,
  after = 0,
): AgentEvent[] {
  const terms = Object.entries(filter).filter(([, value]) => value !== undefined);
  const conditions = terms.map(([column]) => `AND ${column} = ?`).join(" ");
  return store.all<AgentEvent>(
    `SELECT id, ts, type, instance, principal, data FROM events
     WHERE id > ? ${conditions} ORDER BY id DESC LIMIT ?`,
    after,
    ...terms.map(([, value]) => value),
    last,
  ).reverse();
}

export function lastStop(store: Store, name: string): AgentEvent | undefined {
  return store.get(
    "SELECT * FROM events WHERE action = 'stopped' AND instance = ? ORDER BY id DESC LIMIT 1",
    name,
  );
}

export function lastOutcome(store: Store, principal: string): TurnOutcome | undefined {
  return store.get<{ outcome: TurnOutcome }>(
    `SELECT data ->> 'outcome' AS outcome FROM events
     WHERE principal = ? AND action = 'turn-ended' ORDER BY id DESC LIMIT 1`,
    principal,
  )?.outcome;
}
