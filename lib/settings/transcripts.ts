/** Lists session files, with how each was started. A store that cannot be read hides no other. */
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { Origin, Place } from "../harness/session.ts";
import { ifPresent } from "../system/files.ts";
import { WIDE } from "../system/source_file.ts";
import { type Candidate, candidatesIn, newestRows, type SessionRow } from "./list.ts";
import { explain } from "./read.ts";

export interface TranscriptQuery {
  harnesses: HarnessName[];
  place: Place;
  /** Also list the sessions that were started with no UI. */
  headless: boolean;
  limit?: number;
  /** Only those last written at this time or later. */
  since?: number;
}

interface TranscriptRow extends Origin {
  harness: HarnessName;
  id: string;
  file: string;
  cwd: string | null;
  lastWriteAt: string;
  sizeBytes: number | null;
  readable: boolean;
  blocked: { issue: string; reason: string } | null;
}

interface StoreReport {
  harness: HarnessName;
  state: "listed" | "unavailable";
  storeRoot: string | null;
  /** How many of the rows are from this store. */
  matched: number;
  reason: string | null;
  issue: string | null;
}

async function openStore(harness: HarnessName, place: Place): Promise<[StoreReport, Candidate[]]> {
  const report: StoreReport = {
    harness,
    state: "listed",
    storeRoot: null,
    matched: 0,
    reason: null,
    issue: null,
  };
  try {
    report.storeRoot = (await partOf(harness, "sessions")).root(place);
    return [report, await candidatesIn(place, harness)];
  } catch (error) {
    const { reason: issue, message: reason } = explain(error, `The ${harness} session store`, WIDE);
    return [{ ...report, state: "unavailable", reason, issue }, []];
  }
}

function transcriptRow(
  { harness, id, cwd, updatedAt, unreadable }: SessionRow,
  file: string,
  origin: Origin,
): TranscriptRow {
  return {
    harness,
    id,
    file,
    cwd,
    lastWriteAt: updatedAt,
    ...origin,
    sizeBytes: ifPresent(() => Deno.statSync(file).size) ?? null,
    readable: !unreadable,
    blocked: unreadable ? { issue: unreadable.reason, reason: unreadable.detail } : null,
  };
}

export async function listTranscripts(
  { harnesses, place, headless, limit = Infinity, since = -Infinity }: TranscriptQuery,
): Promise<{ rows: TranscriptRow[]; more: boolean; stores: StoreReport[] }> {
  const opened = await Promise.all(harnesses.map((harness) => openStore(harness, place)));
  const recent = opened.flatMap(([, candidates]) => candidates)
    .filter(({ session }) => session.updatedAt >= since);
  const rows: TranscriptRow[] = [];
  const keeps = async ({ store, session }: Candidate): Promise<boolean> =>
    headless || (await store.origin(session)).mode !== "headless";
  for await (const [row, { store, session }] of newestRows(recent, place, keeps)) {
    rows.push(transcriptRow(row, session.location, await store.origin(session)));
    // One row past the limit shows that there are more, and the older sessions need not be read.
    if (rows.length > limit) break;
  }
  const listed = rows.slice(0, limit);
  const stores = opened.map(([report]) => ({
    ...report,
    matched: listed.filter(({ harness }) => harness === report.harness).length,
  }));
  return { rows: listed, more: rows.length > limit, stores };
}
