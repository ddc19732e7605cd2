/** Searches the events. A message's event is shown with its text, for as long as that is kept. */
import type { AgentEvent } from "../agent/events.ts";
import { UsageError } from "../system/args.ts";
import type { Store } from "../system/store.ts";

/** Each condition is SQL, with the values of its parameters. All must hold. */
export type Condition = [sql: string, ...values: (string | number | undefined)[]];

/** The columns that a condition may name. Those with a prefix are the original hcom's. */
const COLUMNS = `events.id AS id, ts, ts AS timestamp, type, action, instance, principal, data,
  data ->> 'from' AS msg_from, text AS msg_text, data ->> 'to' AS msg_delivered_to,
  data ->> 'intent' AS msg_intent, data ->> 'thread' AS msg_thread, data ->> 'reply_to' AS msg_reply_to,
  iif(type = 'life', action, NULL) AS life_action, data ->> 'reason' AS life_reason,
  CASE action WHEN 'idle' THEN 'listening' WHEN 'working' THEN 'active' WHEN 'waiting' THEN 'blocked' END AS status_val`;

type Row = AgentEvent & { msg_text: string | null; status_val: string | null };

function eventOf(row: Row): AgentEvent {
  const { id, ts, type, instance, principal } = row;
  const data = { ...row.data };
  if (row.msg_text !== null) data.text = row.msg_text;
  if (row.status_val !== null) data.status = row.status_val;
  return { id, ts, type, instance, principal, data };
}

/** The newest `count` matches, oldest first. A count of -1 gives all of them. */
export function searchEvents(
  store: Store,
  conditions: readonly Condition[],
  count: number,
): AgentEvent[] {
  // A reader that cannot migrate an older file finds no messages there.
  const messages = store.isCurrent ? "messages" : "(SELECT 0 AS id, 0 AS text, 0 AS process)";
  const where = ["1", ...conditions.map(([sql]) => `(${sql})`)].join(" AND ");
  return store.all<Row>(
    `SELECT * FROM (SELECT ${COLUMNS} FROM events LEFT JOIN ${messages} m ON m.id = events.id AND process IS NULL)
     WHERE ${where} ORDER BY id DESC LIMIT ?`,
    ...conditions.flatMap(([, ...values]) => values),
    count,
  ).reverse().map(eventOf);
}

/** A condition that the user wrote. It is part of one SELECT, and so can change nothing. */
export function writtenCondition(store: Store, sql: string): Condition {
  const problem = store.problemWith(
    `SELECT 1 FROM (SELECT ${COLUMNS} FROM events, (SELECT 0 AS text)) WHERE (${sql}\n)`,
  );
  if (problem === undefined) return [`${sql}\n`];
  throw new UsageError(`--sql is not a condition: ${problem}.`);
}
