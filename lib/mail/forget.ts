/** `hcom rm` and `hcom prune`: erase what is stored about a name. Its harness's sessions stay. */
import { receiptFolder } from "../agent/folders.ts";
import { instanceOf } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import { hasUnsettledReset } from "../agent/resetting.ts";
import { total, unreadOf } from "../agent/unread.ts";
import { remove } from "../system/files.ts";
import { withProcesses } from "../system/owned.ts";
import type { Store } from "../system/store.ts";

/** All that a name has, over every principal that has held it. */
export type Holdings = {
  name: string;
  principals: string[];
  /** The name's last native session, which is not erased. */
  session_id: string | null;
  events: number;
  messages: number;
  unread: number;
  last_active: string;
};

const OF_NAME = "principal IN (SELECT id FROM principals WHERE name = ?)";

function recordsOf(store: Store, name: string): AgentRecord[] {
  return store.all("SELECT * FROM principals WHERE name = ? ORDER BY createdAt DESC", name);
}

export function holdingsOf(store: Store, name: string): Holdings {
  const records = recordsOf(store, name);
  const { events = 0, last } = store.get<{ events: number; last: string | null }>(
    "SELECT count(*) AS events, max(ts) AS last FROM events WHERE instance = ?",
    name,
  ) ?? {};
  return {
    name,
    principals: records.map(({ id }) => id),
    session_id: records[0]?.sessionId ?? null,
    events,
    messages:
      store.get<{ count: number }>(`SELECT count(*) AS count FROM mail WHERE ${OF_NAME}`, name)
        ?.count ?? 0,
    unread: records.reduce((sum, { id }) => sum + total(unreadOf(store, id)), 0),
    last_active: last ?? new Date(records[0]?.createdAt ?? 0).toISOString(),
  };
}

/**
 * Those of `names` whose stopped launches have left a process running. `hcom stop` needs a name's
 * events to find such a process.
 */
export function withSurvivors(store: Store, names: readonly string[]): Set<string> {
  const launches = store.all<{ name: string; id: string }>(
    `SELECT instance AS name, data ->> 'process_id' AS id FROM events
     WHERE action = 'stopped' AND instance IN (SELECT value FROM json_each(?))`,
    names,
  );
  const left = withProcesses(launches.map(({ id }) => id));
  return new Set(launches.filter(({ id }) => left.includes(id)).map(({ name }) => name));
}

/** Why `prune` leaves a name alone, if it does. */
export function whyKept(store: Store, { name, unread, principals }: Holdings): string | undefined {
  if (instanceOf(store, name)) return "it is running";
  if (recordsOf(store, name)[0]?.shouldRun) return "it should be running";
  if (unread > 0) return "it has unread mail";
  return principals.some((id) => hasUnsettledReset(store, id))
    ? "it has an unsettled reset"
    : undefined;
}

/** Erases a name's records, events and mail. Messages that it sent to others are kept for them. */
export function forget(store: Store, { name, principals }: Holdings): void {
  store.transaction(() => {
    store.run(
      `DELETE FROM messages WHERE id IN (SELECT message FROM mail WHERE ${OF_NAME})
       AND NOT EXISTS (SELECT 1 FROM mail WHERE message = messages.id AND NOT ${OF_NAME})`,
      name,
      name,
    );
    store.run(`DELETE FROM mail WHERE ${OF_NAME}`, name);
    // The handoffs of `hcom reset` go too. What `foreman bind` has bound is kept, so that another
    // foreman can take it over.
    const bindings =
      "SELECT id FROM bindings WHERE record ->> 'implicit' AND record ->> 'principal' IN (SELECT value FROM json_each(?))";
    store.run(`DELETE FROM records WHERE foreman IN (${bindings})`, principals);
    store.run(`DELETE FROM bindings WHERE id IN (${bindings})`, principals);
    store.run("DELETE FROM events WHERE instance = ?", name);
    store.run("DELETE FROM principals WHERE name = ?", name);
  });
  for (const id of principals) {
    for (const suffix of ["", ".lock", ".listener"]) remove(receiptFolder(store, id) + suffix);
  }
}
