/** `hcn sessions`: lists saved sessions with their settings. */
import { listSessions, type SessionRow } from "../../settings/list.ts";
import type { Args } from "../../system/args.ts";
import { table } from "../../system/columns.ts";
import { age } from "../../system/dates.ts";
import { print, printJson } from "../../system/output.ts";
import { hintAtMore, queryOf } from "../session_query.ts";

function cells(
  { harness, id, updatedAt, cwd, model, effort, permissions, unreadable }: SessionRow,
): string[] {
  const access = unreadable ? `unreadable: ${unreadable.detail}` : permissions;
  const updated = age(Date.now() - Date.parse(updatedAt));
  return [harness, id, updated, cwd, model, effort, access].map((cell) => cell ?? "-");
}

export async function sessions(args: Args): Promise<void> {
  const rows = await listSessions(queryOf(args));
  if (args.has("json")) printJson(rows);
  else if (rows.length > 0) {
    print(
      table([
        ["HARNESS", "ID", "AGE", "FOLDER", "MODEL", "EFFORT", "PERMISSIONS"],
        ...rows.map(cells),
      ]),
    );
  }
  hintAtMore(args, rows.length);
}
