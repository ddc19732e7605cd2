/** Lists saved sessions. They are ordered by their dates, and read only until the rows are full. */
import { type HarnessName, namesWith, partOf } from "../harness/registry.ts";
import { EmptySession, type SettingsReason } from "../harness/saved.ts";
import type { Place, SessionRef, SessionStore } from "../harness/session.ts";
import type { Env } from "../system/environment.ts";
import { realFolder } from "../system/files.ts";
import { WIDE } from "../system/source_file.ts";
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

export interface Candidate {
  harness: HarnessName;
  store: SessionStore;
  session: SessionRef & { updatedAt: number };
}

/** A further test of a session, made before its settings are read. */
type Filter = (candidate: Candidate) => Promise<boolean>;

/** The row for a session, or undefined if it does not provably belong to the `wanted` folder. */
async function rowOf(
  candidate: Candidate,
  wanted?: (cwd: string) => boolean,
  keeps?: Filter,
): Promise<SessionRow | undefined> {
  const { harness, store, session } = candidate;
  const row = { harness, id: session.id, updatedAt: new Date(session.updatedAt).toISOString() };
  let cwd: string | undefined;
  try {
    cwd = store.folder(session);
    if (wanted && cwd !== undefined && !wanted(cwd)) return undefined;
    if (keeps && !await keeps(candidate)) return undefined;
    const saved = await store.read(session, { effort: true });
    if (saved.isAside || (wanted && !wanted(saved.cwd))) return undefined;
    return {
      ...row,
      cwd: saved.cwd,
      model: saved.model,
      effort: saved.effort,
      permissions: saved.access,
    };
  } catch (error) {
    if (error instanceof EmptySession || (wanted && cwd === undefined)) return undefined;
    const { reason, message: detail } = explain(error, session.location, WIDE);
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
  return (await locatedRows(query)).map(([row]) => row);
}

/** What `take` finds in each harness's store, or in only one. */
async function fromStores<T>(
  take: (store: SessionStore, harness: HarnessName) => T[],
  only?: HarnessName,
): Promise<T[]> {
  let found: T[] = [];
  for (const harness of only ? [only] : namesWith("sessions")) {
    const store = await partOf(harness, "sessions");
    try {
      found = found.concat(take(store, harness));
    } catch (error) {
      throw explain(error, `The ${harness} session store`, WIDE);
    }
  }
  return found;
}

/** What the stores hold for a place, unread and in no order. */
export function candidatesIn(place: Place, only?: HarnessName): Promise<Candidate[]> {
  return fromStores(
    (store, harness) => store.list(place).map((session) => ({ harness, store, session })),
    only,
  );
}

/** The id of each session that the stores hold for a place, with its harness. */
export function idsIn(place: Place): Promise<[string, HarnessName][]> {
  return fromStores((store, harness) => {
    const ids = store.ids?.(place) ?? store.list(place).map(({ id }) => id);
    return ids.map((id): [string, HarnessName] => [id, harness]);
  });
}

/** The rows of the candidates that belong to a place, newest first. Each is read when it is taken. */
export async function* newestRows(
  candidates: Candidate[],
  { cwd, everywhere }: Place,
  keeps?: Filter,
): AsyncGenerator<[SessionRow, Candidate]> {
  const known = new Map<string, boolean>();
  const isHere = (folder: string): boolean =>
    known.getOrInsertComputed(folder, () => realFolder(folder) === cwd);
  for (const candidate of candidates.sort((a, b) => b.session.updatedAt - a.session.updatedAt)) {
    const row = await rowOf(candidate, everywhere ? undefined : isHere, keeps);
    if (row) yield [row, candidate];
  }
}

/** The rows of {@link listSessions}, each with where it was read. */
export async function locatedRows(query: SessionQuery): Promise<[SessionRow, Candidate][]> {
  const { all = false, limit = 20, env = Deno.env.toObject() } = query;
  const place = { env, cwd: requestedFolder(query.cwd ?? "."), everywhere: all };
  const found = newestRows(await candidatesIn(place, query.harness), place);
  const rows: [SessionRow, Candidate][] = [];
  while (rows.length < limit) {
    const { done, value } = await found.next();
    if (done) break;
    rows.push(value);
  }
  return rows;
}
