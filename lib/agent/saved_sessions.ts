/** Saved sessions as a person needs them: with their titles, and the agents that had them. */
import type { SessionRef, SessionStore } from "../harness/session.ts";
import {
  type Candidate,
  locatedRows,
  type SessionQuery,
  type SessionRow,
} from "../settings/list.ts";
import type { Env } from "../system/environment.ts";
import type { Store } from "../system/store.ts";
import { runningAgents } from "./views.ts";

export interface TitledSession extends SessionRow {
  /** Its title or first words, on one line. This is conversation text: show it, and never store it. */
  title: string | null;
  /** The agent that has it open, or else the last one that did. */
  agent: { name: string; principal: string; holds: boolean } | null;
}

const TITLE_LENGTH = 200;

/** The start of a text, with a space in place of all that could move or restyle a terminal's cursor. */
function asTitle(text = ""): string | null {
  const line = text.slice(0, 8 * TITLE_LENGTH)
    .replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2060-\u2064\u{e0000}-\u{e007f}]+/gu, " ");
  return [...line.trim()].slice(0, TITLE_LENGTH).join("").trimEnd() || null;
}

/**
 * The agent that last had each session, by session id. An agent's record names only its latest
 * session, so the earlier ones come from its events.
 */
function agentsOf(store: Store, ids: string[]): Map<string, TitledSession["agent"]> {
  const past = store.all<{ session: string; name: string; principal: string }>(
    `SELECT session, name, principal FROM (
       SELECT data ->> 'session_id' AS session, instance AS name, principal, id AS turn FROM events
       WHERE type IN ('life', 'session')
       UNION ALL SELECT sessionId, name, id, 0 FROM principals
     ) WHERE session IN (SELECT value FROM json_each(?)) ORDER BY turn`,
    ids,
  );
  const agents = new Map<string, TitledSession["agent"]>();
  for (const { session, ...agent } of past) agents.set(session, { ...agent, holds: false });
  for (const { session_id, name, principal } of runningAgents(store)) {
    agents.set(session_id, { name, principal, holds: true });
  }
  return agents;
}

export async function titledSessions(
  store: Store,
  query: SessionQuery & { env: Env },
): Promise<TitledSession[]> {
  const rows = await locatedRows(query);
  const agents = agentsOf(store, rows.map(([{ id }]) => id));
  const readers = new Map<SessionStore, (session: SessionRef) => string | undefined>();
  const place = { env: query.env, cwd: query.cwd ?? "." };
  const titleOf = ({ store, session }: Candidate): string | undefined =>
    readers.getOrInsertComputed(store, () => store.titles(place))(session);
  return rows.map(([row, candidate]) => ({
    ...row,
    title: asTitle(titleOf(candidate)),
    agent: agents.get(row.id) ?? null,
  }));
}
