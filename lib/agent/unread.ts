/** How much mail an agent has not got yet. */
import type { Store } from "../system/store.ts";

type Unread = Partial<Record<"waiting" | "sending" | "held" | "paused", number>>;

export function unreadOf(store: Store, principal: string): Unread {
  if (!store.isCurrent) return {};
  return Object.fromEntries(
    store.all<{ state: string; count: number }>(
      `SELECT state, count(*) AS count FROM mail
       WHERE principal = ? AND state IN ('waiting', 'sending', 'held', 'paused') GROUP BY state`,
      principal,
    ).map(({ state, count }) => [state, count]),
  );
}

export function total({ waiting = 0, sending = 0, held = 0, paused = 0 }: Unread): number {
  return waiting + sending + held + paused;
}
