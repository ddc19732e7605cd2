/** The one state file. Errors leave here as refusals that say what to do. */
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { type Env, homeOf } from "./environment.ts";
import { entriesOf, ifPresent } from "./files.ts";
import { messageOf, Refusal, refuse } from "./refusal.ts";
import { JSON_COLUMNS, MIGRATIONS } from "./schema.ts";
import { until, type WaitOptions } from "./wait.ts";

/** Objects are stored as JSON. */
type Value = string | number | object | null | undefined;

export const SCHEMA_VERSION = MIGRATIONS.length;

export function stateFolder(env: Env): string {
  const xdg = env.XDG_STATE_HOME?.startsWith("/") ? env.XDG_STATE_HOME : undefined;
  const folder = env.BATON_HOME || `${xdg ?? `${homeOf(env)}/.local/state`}/baton`;
  // Hooks run in other folders, where a relative path would name other state.
  if (!folder.startsWith("/")) {
    throw refuse("state-unusable", "BATON_HOME must be an absolute path.");
  }
  return ifPresent(() => Deno.realPathSync(folder)) ?? folder.replace(/(.)\/+$/, "$1");
}

function explain(error: unknown, path: string): Refusal {
  if (error instanceof Refusal) return error;
  const text = messageOf(error);
  if (
    error instanceof SyntaxError || /malformed|not a database|no such (table|column)/.test(text)
  ) {
    return refuse(
      "state-corrupt",
      `${path} is damaged, and was left as it is. Restore it from a backup, or move it away to start afresh.`,
    );
  }
  if (/is locked/.test(text)) {
    return refuse("state-busy", `Another process holds ${path}. Try again.`);
  }
  const remedy = /full|space/i.test(text)
    ? "Free some disk space"
    : "Make its folder writable, leave the agent's sandbox, or set BATON_HOME";
  return refuse(
    "state-unusable",
    `${path} cannot be used: ${text}. ${remedy}, then try again.`,
  );
}

export class Store {
  readonly folder: string;
  readonly path: string;
  #db: DatabaseSync;
  /**
   * A file that is written after each change, for others to watch. Never watch the database or its folder: Deno's
   * watcher opens and closes the files that it reports, which drops this process's SQLite locks.
   */
  readonly bell: string;
  #changed = false;
  #isCurrent = true;

  #statements = new Map<string, StatementSync>();

  /** Without `create`, missing state reads as empty and nothing is made. */
  constructor(
    env: Env,
    { create = false, busyMs = 30_000 }: { create?: boolean; busyMs?: number } = {},
  ) {
    if (create) Store.#makeFile(stateFolder(env));
    this.folder = stateFolder(env);
    this.path = `${this.folder}/baton.db`;
    this.bell = `${this.folder}/changed`;
    this.#db = this.#guard(() => {
      const info = ifPresent(() => Deno.lstatSync(this.path));
      if (info && !info.isFile) {
        throw refuse(
          "state-unusable",
          `${this.path} is not a regular file. Put the file itself there, or link its folder.`,
        );
      }
      const readOnly =
        Deno.permissions.querySync({ name: "write", path: this.path }).state !== "granted";
      return create || info?.size
        ? new DatabaseSync(this.path, { readOnly })
        : new DatabaseSync(":memory:");
    });
    try {
      // No WAL: its readers must write, and an agent in a read-only sandbox cannot.
      this.#exec(`PRAGMA busy_timeout = ${busyMs}; PRAGMA secure_delete = ON`);
      if (this.#version() < SCHEMA_VERSION) this.#upgrade();
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  /** False for an older file that this process may not migrate. It lacks the later tables. */
  get isCurrent(): boolean {
    return this.#isCurrent;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#guard(() =>
      this.#prepared(sql).all(...values.map(stored)).map((row) =>
        Object.fromEntries(
          Object.entries(row).map(([column, value]) => [
            column,
            typeof value === "string" && JSON_COLUMNS.includes(column) ? JSON.parse(value) : value,
          ]),
        ) as Row
      )
    );
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** What SQLite finds wrong with a statement, which is not run. */
  problemWith(sql: string): string | undefined {
    try {
      return this.#db.prepare(sql).sourceSQL === sql ? undefined : "it is more than one statement";
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Whether any row changed. Every write is a transaction, or part of one. */
  run(sql: string, ...values: Value[]): boolean {
    return this.transaction(() => {
      const { changes } = this.#guard(() => this.#prepared(sql).run(...values.map(stored)));
      this.#changed ||= changes > 0;
      return changes > 0;
    });
  }

  /** Returns the new row's id. */
  insert(table: string, row: object): number {
    const columns = Object.keys(row);
    this.run(
      `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`,
      ...Object.values(row),
    );
    return this.get<{ id: number }>("SELECT last_insert_rowid() AS id")?.id ?? 0;
  }

  /** All of `act` or none of it, with no other writer in between. */
  transaction<T>(act: () => T): T {
    if (this.#db.isTransaction) return act();
    this.#exec("BEGIN IMMEDIATE");
    try {
      const result = act();
      this.#exec("COMMIT");
      if (this.#changed) this.#ring();
      return result;
    } finally {
      if (this.#db.isTransaction) this.#exec("ROLLBACK");
    }
  }

  /** Waits until `check` holds, looking again whenever the state is written. */
  until<T>(
    check: () => T | false | undefined | Promise<T | false | undefined>,
    options: Partial<WaitOptions> = {},
  ): Promise<T | undefined> {
    return until(check, { within: Infinity, every: 250, watch: this.bell, ...options });
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }

  static #makeFile(folder: string): void {
    try {
      Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (Iterator.from(entriesOf(folder)).next().done) Deno.chmodSync(folder, 0o700);
      // SQLite would make it world-readable; its journal takes this file's mode.
      Deno.openSync(`${folder}/baton.db`, { write: true, createNew: true, mode: 0o600 }).close();
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw explain(error, folder);
    }
  }

  #prepared(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#db.prepare(sql));
  }

  #ring(): void {
    this.#changed = false;
    try {
      Deno.writeTextFileSync(this.bell, "\n", { mode: 0o600 });
    } catch { /* watchers also look periodically */ }
  }

  #version(): number {
    const version = this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
    if (version <= SCHEMA_VERSION) return version;
    throw refuse(
      "state-newer",
      `${this.path} has schema ${version}, and this Baton knows up to ${SCHEMA_VERSION}. It was left as it is. Upgrade Baton.`,
    );
  }

  /** A reader that may not write takes an older file as it is. Later schemas only add to it. */
  #upgrade(): void {
    try {
      this.transaction(() => this.#migrate());
    } catch (error) {
      if (!/readonly database/.test(messageOf(error)) || this.#version() === 0) throw error;
      this.#isCurrent = false;
    }
  }

  #migrate(): void {
    const version = this.#version();
    if (version === 0 && this.get("SELECT 1 FROM sqlite_schema")) {
      throw refuse(
        "state-corrupt",
        `${this.path} is another program's database. Move it away, or set BATON_HOME.`,
      );
    }
    this.#changed = true;
    this.#exec(`${MIGRATIONS.slice(version).join("")} PRAGMA user_version = ${SCHEMA_VERSION}`);
  }

  #exec(sql: string): void {
    this.#guard(() => this.#db.exec(sql));
  }

  #guard<T>(act: () => T): T {
    try {
      return act();
    } catch (error) {
      throw explain(error, this.path);
    }
  }
}

function stored(value: Value): SQLInputValue {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value ?? null;
}
