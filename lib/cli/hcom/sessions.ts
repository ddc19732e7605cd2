/** `hcom sessions`: lists saved sessions, with their titles and the agents that hold them. */
import { knownSessions, SHORT_LENGTH, shortIds } from "../../agent/id_prefix.ts";
import { titledSessions } from "../../agent/saved_sessions.ts";
import type { Args } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { hintAtMore, queryOf } from "../session_query.ts";
import { currentScreen } from "./screen.ts";
import { sessionTable } from "./session_table.ts";

export async function sessions(args: Args): Promise<void> {
  const env = Deno.env.toObject();
  const query = { ...queryOf(args), env };
  using store = new Store(env);
  const rows = await titledSessions(store, query);
  if (args.has("json")) printJson(rows);
  else if (rows.length > 0) {
    // Only an id that starts like a listed one can make that one need more characters.
    const startOf = (id: string): string => id.slice(0, SHORT_LENGTH).toLowerCase();
    const starts = new Set(rows.map(({ id }) => startOf(id)));
    const known = await knownSessions(store, env);
    const short = shortIds(known.keys().filter((id) => starts.has(startOf(id))));
    const withShortIds = rows.map((row) => ({ ...row, id: short.get(row.id) ?? row.id }));
    // Nothing is cut in a pipe, so that a search of the list sees every title in full.
    print(sessionTable(withShortIds, currentScreen(Infinity)));
    if (rows.some(({ unreadable }) => unreadable)) tell("--json says why a session is unreadable.");
  }
  hintAtMore(args, rows.length);
}
