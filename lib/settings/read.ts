/** Opens saved sessions, and turns whatever goes wrong into a reason with a remedy. */
import { TooManyEntries } from "../harness/file_search.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { SavedSession, SettingsReason } from "../harness/saved.ts";
import type { Place, SessionRef, Wanted } from "../harness/session.ts";
import { realFolder } from "../system/files.ts";
import { storedId } from "../system/ids.ts";
import { LineTooLong } from "../system/lines.ts";
import { messageOf, Refusal, refuse } from "../system/refusal.ts";
import { FileChanged, FileTooLarge, type ReadLimits, WIDE } from "../system/source_file.ts";

/** `what` names the file or store that could not be read. */
export function explain(error: unknown, what: string, limits: ReadLimits): Refusal<SettingsReason> {
  if (error instanceof Refusal) {
    return error.reason === "invalid-env" ? refuse("session-unavailable", error.message) : error;
  }
  if (error instanceof FileChanged) {
    return refuse(
      "source-changed",
      `${what} changed while it was read. Let its agent finish, then try again.`,
    );
  }
  const tooLarge = error instanceof LineTooLong || error instanceof FileTooLarge;
  const raise = limits === WIDE
    ? "No higher limit exists."
    : "Set HCN_READ_LIMITS=wide to raise the limits.";
  const remedy = tooLarge || error instanceof TooManyEntries
    ? raise
    : "Check the file and its permissions.";
  return refuse(
    tooLarge ? "source-too-large" : "session-unavailable",
    `${what} cannot be read: ${messageOf(error)}. ${remedy}`,
  );
}

/** The real path of the folder that a caller named. */
export function requestedFolder(cwd: string): string {
  const real = realFolder(cwd);
  if (real === undefined) {
    throw refuse(
      "cwd-refused",
      `${cwd} is not a folder. Pass the session's own folder as --cwd.`,
    );
  }
  return real;
}

export function assertFolder(saved: SavedSession, real: string): void {
  if (realFolder(saved.cwd) === real) return;
  throw refuse(
    "cwd-refused",
    `Session ${saved.id} belongs to ${saved.cwd}, not to ${real}. Pass that folder as --cwd.`,
  );
}

export async function locateSession(
  harness: HarnessName,
  id: string,
  place: Place,
  lastSeen?: string | null,
): Promise<SessionRef> {
  try {
    return (await partOf(harness, "sessions")).find(storedId(id), place, lastSeen);
  } catch (error) {
    throw explain(error, `The ${harness} session store`, WIDE);
  }
}

/** The latest settings of a session, under the wide limits. */
export async function readLatest(
  harness: HarnessName,
  session: SessionRef,
  wanted: Wanted,
): Promise<SavedSession> {
  try {
    return await (await partOf(harness, "sessions")).read(session, wanted);
  } catch (error) {
    throw explain(error, session.location, WIDE);
  }
}

export async function findSession(
  harness: HarnessName,
  id: string,
  place: Place,
  wanted: Wanted,
): Promise<SavedSession> {
  return readLatest(harness, await locateSession(harness, id, place), wanted);
}
