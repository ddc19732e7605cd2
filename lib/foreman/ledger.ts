/** One foreman's records in the store. */
import { lockFile } from "../system/lock.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import type { Binding, Hold, Member, MemberEvent, Reset, Stow } from "./model.ts";

interface Kinds {
  stow: Stow;
  member: Member;
  event: MemberEvent;
  hold: Hold;
  reset: Reset;
}

const LOCK_MS = 8000;

function notBound(): Error {
  return refuse(
    "not_bound",
    "No foreman is bound here. Run `foreman bind` from its own tool call.",
  );
}

/** Every foreman's binding, the most recently bound first. */
export function allBindings(store: Store): Binding[] {
  return store.all<{ record: Binding }>("SELECT record FROM bindings").map(({ record }) => record)
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}

/** The newest binding of the agent with this principal. */
export function bindingOf(store: Store, principal: string): Binding | undefined {
  return allBindings(store).find((binding) => binding.principal === principal);
}

/** The resets of every foreman, or only those from a stow with this id. */
export function allResets(store: Store, stow?: string): Reset[] {
  const sql = "SELECT record FROM records WHERE kind = 'reset' AND id = coalesce(?, id)";
  return store.all<{ record: Reset }>(sql, stow).map(({ record }) => record);
}

export class Ledger {
  readonly store: Store;
  readonly id: string;

  constructor(store: Store, id: string) {
    this.store = store;
    this.id = id;
  }

  get binding(): Binding {
    const row = this.store.get<{ record: Binding }>(
      "SELECT record FROM bindings WHERE id = ?",
      this.id,
    );
    if (row) return row.record;
    throw notBound();
  }

  get isBound(): boolean {
    return this.store.get("SELECT 1 FROM bindings WHERE id = ?", this.id) !== undefined;
  }

  /** Returns this ledger, or refuses if no foreman is bound to it. Only stows need no binding. */
  bound(): this {
    if (!this.isBound) throw notBound();
    return this;
  }

  saveBinding(binding: Binding): void {
    this.store.run("INSERT OR REPLACE INTO bindings (id, record) VALUES (?, ?)", this.id, binding);
  }

  /** Moves another ledger's records here, except those whose id is taken. */
  absorb(other: Ledger): void {
    this.store.run("UPDATE OR IGNORE records SET foreman = ? WHERE foreman = ?", this.id, other.id);
  }

  /** Oldest first. With `last`, only that many of the newest. */
  all<Kind extends keyof Kinds>(kind: Kind, last = -1): Kinds[Kind][] {
    const sql = `SELECT record FROM records WHERE rowid IN (
      SELECT rowid FROM records WHERE kind = ? AND foreman = ? ORDER BY rowid DESC LIMIT ?
    ) ORDER BY rowid`;
    return this.store.all<{ record: Kinds[Kind] }>(sql, kind, this.id, last).map(({ record }) =>
      record
    );
  }

  find<Kind extends keyof Kinds>(kind: Kind, id: string): Kinds[Kind] | undefined {
    const sql = "SELECT record FROM records WHERE kind = ? AND foreman = ? AND id = ?";
    return this.store.get<{ record: Kinds[Kind] }>(sql, kind, this.id, id)?.record;
  }

  need<Kind extends keyof Kinds>(kind: Kind, id: string): Kinds[Kind] {
    const found = this.find(kind, id);
    if (found) return found;
    throw refuse(
      "unknown_record",
      `This foreman has no ${kind} ${id}. \`foreman show\` lists what it has.`,
    );
  }

  put<Kind extends keyof Kinds>(kind: Kind, record: Kinds[Kind]): Kinds[Kind] {
    const sql =
      "INSERT INTO records (kind, foreman, id, record) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record";
    this.store.run(sql, kind, this.id, record.id, record);
    return record;
  }

  remove(kind: keyof Kinds, id: string): void {
    this.store.run(
      "DELETE FROM records WHERE kind = ? AND foreman = ? AND id = ?",
      kind,
      this.id,
      id,
    );
  }

  /** Reads, changes and writes one record in one transaction. `change` may throw to refuse. */
  update<Kind extends keyof Kinds, const Change extends Partial<Kinds[Kind]>>(
    kind: Kind,
    id: string,
    change: (now: Kinds[Kind]) => Change,
  ): Kinds[Kind] {
    return this.store.transaction(() => {
      const now = this.need(kind, id);
      return this.put(kind, { ...now, ...change(now) });
    });
  }

  /**
   * Takes the foreman's lock, for a change of binding, admission or goal that spans several writes.
   */
  async lock(waitMs: number = LOCK_MS): Promise<Disposable> {
    const lock = await lockFile(`${this.store.folder}/foreman-${this.id}.lock`, waitMs);
    if (lock) return lock;
    throw refuse("reset_busy", "Another step of this foreman's reset is running. Try again.");
  }
}
