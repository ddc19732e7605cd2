/** Lists saved sessions. Files are ordered by their dates, and opened only until the rows are full. */
import { HARNESS_NAMES, HARNESSES, type HarnessName } from "../harness/registry.ts";
import type { SettingsReason } from "../harness/saved.ts";
import type { SessionFile, SessionStore } from "../harness/session.ts";
import type { Env } from "../system/environment.ts";
import { ifPresent, realFolder } from "../system/files.ts";
import { SourceFile, WIDE } from "../system/source_file.ts";
import { explain, requestedFolder } from "./read.ts";

/** Which sessions to list. */
export interface SessionQuery {
  /** One harness; all of them by default. */
  harness?: HarnessName;
  /** The folder whose sessions are wanted; the current one by default. */
  cwd?: string;
  /** List the sessions of every folder. */
  all?: boolean;
  /** The most rows to return; 20 by default. */
  limit?: number;
  /** The variables that locate the stores; the process's own by default. */
  env?: Env;
}

/** One saved session. It holds no conversation text. */
export interface SessionRow {
  /** The harness that saved it. */
  harness: HarnessName;
  /** Its native id. */
  id: string;
  /** When its file was last written, in ISO 8601. */
  updatedAt: string;
  /** Its folder. */
  cwd: string | null;
  /** The model that it last ran with. */
  model: string | null;
  /** The effort that it last ran with. */
  effort: string | null;
  /** Its permissions, in a few words. */
  permissions: string | null;
  /** Why its settings are null, if its file cannot be read. */
  unreadable?: { reason: SettingsReason; detail: string };
}

interface Candidate {
  harness: HarnessName;
  store: SessionStore;
  file: SessionFile;
  time: number;
}

/** The row for a file, or undefined if it does not provably belong to the `wanted` folder. */
async function rowOf(
  { harness, store, file, time }: Candidate,
  wanted?: (cwd: string) => boolean,
): Promise<SessionRow | undefined> {
  const row = { harness, id: file.id, updatedAt: new Date(time).toISOString() };
  let cwd: string | undefined;
  try {
    using source = new SourceFile(file.path, WIDE);
    cwd = store.folder(source);
    if (wanted && cwd !== undefined && !wanted(cwd)) return undefined;
    const saved = await store.latest(source, file.id, { effort: true });
    if (wanted && !wanted(saved.cwd)) return undefined;
    return {
      ...row,
      cwd: saved.cwd,
      model: saved.model,
      effort: saved.effort,
      permissions: saved.access,
    };
  } catch (error) {
    if (wanted && cwd === undefined) return undefined;
    const { reason, message: detail } = explain(error, file.path, WIDE);
    return {
      ...row,
      cwd: cwd ?? null,
      model: null,
      effort: null,
      permissions: null,
      unreadable: { reason, detail },
    };
  }
}

/**
 * Lists saved sessions, the most recently written first.
 *
 * ```ts
 * import { listSessions } from "@baton/baton";
 *
 * for (const { harness, id, model } of await listSessions({ all: true, limit: 5 })) {
 *   console.log(harness, id, model);
 * }
 * ```
 */
export async function listSessions(query: SessionQuery = {}): Promise<SessionRow[]> {
  const { all = false, limit = 20, env = Deno.env.toObject() } = query;
  const cwd = requestedFolder(query.cwd ?? ".");
  const candidates: Candidate[] = [];
  for (const harness of query.harness ? [query.harness] : HARNESS_NAMES) {
    const store = await HARNESSES[harness].sessions();
    try {
      for (const file of store.list({ env, cwd, everywhere: all }, WIDE.entries)) {
        const time = ifPresent(() => Deno.lstatSync(file.path))?.mtime?.getTime();
        if (time !== undefined) candidates.push({ harness, store, file, time });
      }
    } catch (error) {
      throw explain(error, `The ${harness} session store`, WIDE);
    }
  }
  const known = new Map<string, boolean>();
  const isHere = (folder: string): boolean =>
    known.getOrInsertComputed(folder, () => realFolder(folder) === cwd);
  const rows: SessionRow[] = [];
  for (const candidate of candidates.sort((a, b) => b.time - a.time)) {
    if (rows.length >= limit) break;
    const row = await rowOf(candidate, all ? undefined : isHere);
    if (row) rows.push(row);
  }
  return rows;
}
