/** OpenCode's one database, opened read-only. It also holds credentials, so only three tables are read. */
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { homeOf } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { resolve } from "../../system/paths.ts";
import { messageOf, refuse } from "../../system/refusal.ts";
import type { Place } from "../session.ts";

export type Query = <Row>(sql: string, ...values: SQLInputValue[]) => Row[];

/** A writer's checkpoint or recovery can lock a reader out for a moment. */
const BUSY_MS = 5000;

export function databasePath({ env, cwd }: Place): string {
  const data = env.XDG_DATA_HOME || `${homeOf(env)}/.local/share`;
  return resolve(cwd, data, "opencode", env.OPENCODE_DB || "opencode.db");
}

/** Gives `read` one consistent view of the database. Undefined if there is none. */
export function reading<T>(path: string, read: (query: Query) => T): T | undefined {
  if (!exists(path)) return undefined;
  const database = new DatabaseSync(path, { readOnly: true });
  try {
    database.exec(`PRAGMA busy_timeout = ${BUSY_MS}; BEGIN`);
    // OpenCode is making its tables.
    if (!database.prepare("SELECT 1 FROM sqlite_schema LIMIT 1").get()) return undefined;
    return read(<Row>(sql: string, ...values: SQLInputValue[]) =>
      database.prepare(sql).all(...values) as Row[]
    );
  } catch (error) {
    if (/not a database|malformed/.test(messageOf(error))) {
      throw refuse(
        "session-unavailable",
        `${path} is damaged, also for OpenCode. Put a backup there, or move it away. Until then, name another harness.`,
      );
    }
    if (!/no such (table|column)/.test(messageOf(error))) throw error;
    throw refuse(
      "session-unavailable",
      `${path} has a schema that this Baton does not know (${
        messageOf(error)
      }). Update Baton and ` +
        "OpenCode, and start OpenCode once. Until then, name another harness.",
    );
  } finally {
    database.close();
  }
}
