/** What `hcn sessions` and `hcom sessions` share: their flags, and what they say around a list. */
import { namesWith, supports } from "../harness/registry.ts";
import type { SessionQuery } from "../settings/list.ts";
import { type Args, UsageError } from "../system/args.ts";
import { tell } from "../system/output.ts";

const USUAL_LIMIT = 20;

export function queryOf(args: Args): SessionQuery {
  const [harness] = args.expect(0, 1) as (string | undefined)[];
  if (harness !== undefined && !supports(harness, "sessions")) {
    throw new UsageError(`Sessions are listed for ${namesWith("sessions").join(", ")}.`);
  }
  if (args.has("cwd") && args.has("all")) throw new UsageError("Pass --cwd or --all, not both.");
  const limit = (args.whole("limit", 1_000_000) ?? USUAL_LIMIT) || Infinity;
  return { harness, cwd: args.get("cwd"), all: args.has("all"), limit };
}

/** Says how to see more, after a list that is empty or was cut short. */
export function hintAtMore(args: Args, rows: number): void {
  if (rows === 0 && !args.has("json")) {
    tell(
      args.has("all")
        ? "No sessions are saved."
        : "This folder has no sessions. --all lists every folder's.",
    );
  }
  if (rows === USUAL_LIMIT && !args.has("limit")) {
    tell(`These are the newest ${USUAL_LIMIT}. --limit 0 lists them all.`);
  }
}
