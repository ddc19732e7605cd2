import { namesWith, supports } from "../../harness/registry.ts";
import { listSessions, type SessionRow } from "../../settings/list.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { age, table } from "../../system/text.ts";

function cells(
  { harness, id, updatedAt, cwd, model, effort, permissions, unreadable }: SessionRow,
): string[] {
  const access = unreadable ? `unreadable: ${unreadable.detail}` : permissions;
  return [harness, id, age(Date.now() - Date.parse(updatedAt)), cwd, model, effort, access].map((
    cell,
  ) => cell ?? "-");
}

export async function sessions(args: Args): Promise<void> {
  const [harness] = args.expect(0, 1) as (string | undefined)[];
  if (harness !== undefined && !supports(harness, "sessions")) {
    throw new UsageError(`Sessions are listed for ${namesWith("sessions").join(", ")}.`);
  }
  if (args.has("cwd") && args.has("all")) throw new UsageError("Pass --cwd or --all, not both.");
  const limit = (args.whole("limit", 1_000_000) ?? 20) || Infinity;
  const rows = await listSessions({ harness, cwd: args.get("cwd"), all: args.has("all"), limit });
  if (args.has("json")) printJson(rows);
  else if (rows.length > 0) {
    print(
      table([
        ["HARNESS", "ID", "AGE", "FOLDER", "MODEL", "EFFORT", "PERMISSIONS"],
        ...rows.map(cells),
      ]),
    );
  } else {
    tell(
      args.has("all")
        ? "No sessions are saved."
        : "This folder has no sessions. --all lists every folder's.",
    );
  }
  if (rows.length === limit && !args.has("limit")) {
    tell(`These are the newest ${limit}. --limit 0 lists them all.`);
  }
}
