/** `hcn transcript`. Every answer, a refusal too, is lines of JSON that end with a result. */
import { isKnownName, namesWith } from "../../harness/registry.ts";
import { requestedFolder } from "../../settings/read.ts";
import { listTranscripts, type TranscriptQuery } from "../../settings/transcripts.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { parseTime } from "../../system/dates.ts";
import { printJson, tell } from "../../system/output.ts";
import { Refusal, refuse } from "../../system/refusal.ts";
import { VERSION } from "../../system/version.ts";

function write(kind: string, fields: object): void {
  printJson({ schemaVersion: 1, kind, ...fields });
}

function harnessesOf(list: string | undefined): string[] {
  const names = list?.split(",").map((name) => name.trim()) ?? namesWith("sessions");
  if (names.every(isKnownName)) return [...new Set(names)];
  throw new UsageError(`--harness takes some of ${namesWith("sessions").join(",")}.`);
}

function timeOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const time = /^[\d-]{10}T\d\d:\d\d(:\d\d(\.\d+)?)?Z$/.test(text) ? parseTime(text) : undefined;
  if (time !== undefined) return time;
  throw new UsageError("--since-time takes a time in UTC, such as 2027-01-31T09:00:00Z.");
}

function queryOf(args: Args): TranscriptQuery {
  if (args.expect(0, 1)[0] !== "ls") throw new UsageError("Run `hcn transcript ls`.");
  if (args.has("cwd") && args.has("all-workspaces")) {
    throw refuse("mutually-exclusive-options", "Pass --cwd or --all-workspaces, not both.");
  }
  return {
    harnesses: harnessesOf(args.get("harness")),
    place: {
      env: Deno.env.toObject(),
      cwd: requestedFolder(args.get("cwd") ?? "."),
      everywhere: args.has("all-workspaces"),
    },
    headless: args.has("headless"),
    limit: args.whole("limit", 1_000_000) || undefined,
    since: timeOf(args.get("since-time")),
  };
}

async function list(query: TranscriptQuery): Promise<number> {
  const { harnesses, place, headless, limit = null } = query;
  const scope = { workspace: place.everywhere ? null : place.cwd, headless, limit };
  write("session-list-source", { hcnVersion: VERSION, harnesses, scope });
  const { rows, more, stores } = await listTranscripts(query);
  for (const row of rows) write("session", row);
  const unread = stores.filter(({ state }) => state !== "listed");
  for (const { reason } of unread) tell(`hcn: ${reason}`);
  const hasFailed = unread.length === stores.length;
  const coverage = unread.length > 0 ? "partial" : "complete";
  write("session-list-result", {
    exitCode: Number(hasFailed),
    status: hasFailed ? "failed" : coverage,
    rowsReturned: rows.length,
    more,
    failure: hasFailed ? { issue: unread[0].issue, message: unread[0].reason } : null,
    harnesses: stores,
  });
  return Number(hasFailed);
}

function writeRefusal(kind: string, refusal: Refusal, emptyResult: object): number {
  const issue = refusal instanceof UsageError ? "invalid-option-value" : refusal.reason;
  const failure = { issue, message: refusal.message };
  tell(`hcn: ${refusal.message}`);
  write(kind, { exitCode: 2, status: "refused", ...emptyResult, more: false, failure });
  return 2;
}

export async function transcript(args: Args): Promise<number> {
  if (args.operands[0] === "read") {
    const refusal = refuse(
      "unsupported-option",
      "This hcn has no `transcript read`. `hcn transcript ls` names each session's file, to read as it is.",
    );
    return writeRefusal("result", refusal, { recordsReturned: 0, bookmark: null });
  }
  try {
    return await list(queryOf(args));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return writeRefusal("session-list-result", error, { rowsReturned: 0, harnesses: [] });
  }
}
