/** One principal's stored mail, and its steps from state to state. */
import { record } from "../agent/events.ts";
import { recordOf } from "../agent/lookup.ts";
import { PERSON } from "../agent/names.ts";
import type { Store } from "../system/store.ts";
import { type Attempt, type Mail, type MailState, UNREAD } from "./model.ts";

export const KEPT_DAYS = 7;

/**
 * The index is named because SQLite, with no statistics, could scan a long history in order of id.
 */
const SELECT = "SELECT * FROM mail INDEXED BY mailByState JOIN messages ON id = message";

export class Mailbox {
  readonly store: Store;
  readonly principal: string;

  constructor(store: Store, principal: string) {
    this.store = store;
    this.principal = principal;
  }

  get name(): string {
    return recordOf(this.store, this.principal)?.name ?? PERSON;
  }

  /** Oldest first. */
  inState(states: readonly MailState[], limit = -1): Mail[] {
    return this.store.all(
      `${SELECT} WHERE principal = ? AND state IN (SELECT value FROM json_each(?)) ORDER BY message LIMIT ?`,
      this.principal,
      states,
      limit,
    );
  }

  find(id: number): Mail | undefined {
    const sql = "SELECT * FROM mail JOIN messages ON id = message WHERE id = ? AND principal = ?";
    return this.store.get(sql, id, this.principal);
  }

  /**
   * Saves the intent to deliver `batch`. Returns false, and saves nothing, if any of it has changed
   * state since it was read.
   */
  claim(batch: readonly Mail[], attempt: Attempt): boolean {
    return this.store.transaction(() => {
      if (batch.some(({ id, state }) => this.find(id)?.state !== state)) return false;
      for (const { id } of batch) this.#update(id, "state = 'sending', attempt = ?", attempt);
      return true;
    });
  }

  /** Moves on those of `batch` that are still in the state `from`. */
  move(batch: readonly Pick<Mail, "id">[], from: MailState, to: MailState): void {
    this.store.transaction(() => {
      for (const { id } of batch) {
        const mail = this.find(id);
        if (mail?.state !== from) continue;
        this.#update(id, "state = ?", to);
        if (to !== "waiting") this.#record(mail, to);
      }
    });
  }

  /** Lets through mail that was stopped, on the person's word. */
  release(batch: readonly Mail[]): void {
    this.store.transaction(() => {
      for (const mail of batch) {
        // A listener may have taken it since it was read.
        if (this.find(mail.id)?.state !== mail.state) continue;
        this.#update(mail.id, "state = 'waiting', released = ?", 1);
        this.#record(mail, "released");
      }
    });
  }

  #update(id: number, assignments: string, value: string | number | object): void {
    const sql = `UPDATE mail SET ${assignments} WHERE message = ? AND principal = ?`;
    this.store.run(sql, value, id, this.principal);
  }

  #record({ id, process, sender }: Mail, action: string): void {
    if (process) {
      // A prompt is kept only until it has gone in.
      this.store.run("UPDATE messages SET text = '' WHERE id = ?", id);
      const delivery = action === "delivered" ? "acknowledged" : action;
      if (action !== "dropped") record(this.store, this, "prompt", "closed", { delivery });
    } else record(this.store, this, "mail", action, { message: id, from: sender.name });
  }
}

export function forgetMessages(store: Store, ids: readonly number[]): void {
  const listed = "(SELECT value FROM json_each(?))";
  store.transaction(() => {
    store.run(`DELETE FROM mail WHERE message IN ${listed}`, ids);
    store.run(`DELETE FROM messages WHERE id IN ${listed}`, ids);
  });
}

/**
 * Erases up to `limit` old messages that nobody still has to get. Every send calls this, so the
 * rest go later.
 */
export function forgetOldMail(store: Store, limit: number): void {
  const old = store.all<{ id: number }>(
    `SELECT id FROM messages WHERE sentAt < ?
     AND NOT EXISTS (SELECT 1 FROM mail WHERE message = id AND state IN ${UNREAD}) LIMIT ?`,
    Date.now() - KEPT_DAYS * 86_400_000,
    limit,
  );
  if (old.length > 0) forgetMessages(store, old.map(({ id }) => id));
}
