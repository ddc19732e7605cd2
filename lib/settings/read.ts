/** Opens saved sessions, and turns whatever goes wrong into a reason with a remedy. */
import { HARNESSES, type HarnessName } from "../harness/registry.ts";
import { type SavedSession, type SettingsReason, unavailable } from "../harness/saved.ts";
import { type Place, TooManyEntries, type Wanted } from "../harness/session.ts";
import { realFolder } from "../system/files.ts";
import { storedId } from "../system/ids.ts";
import { LineTooLong } from "../system/lines.ts";
import { messageOf, Refusal } from "../system/refusal.ts";
import {
  FileChanged,
  FileTooLarge,
  type ReadLimits,
  SourceFile,
  WIDE,
} from "../system/source_file.ts";

export function explain(error: unknown, what: string, limits: ReadLimits): Refusal<SettingsReason> {
  if (error instanceof Refusal) {
    return error.reason === "invalid-env"
      ? unavailable("session-unavailable", error.message)
      : error;
  }
  if (error instanceof FileChanged) {
    return unavailable(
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
  return unavailable(
    tooLarge ? "source-too-large" : "session-unavailable",
    `${what} cannot be read: ${messageOf(error)}. ${remedy}`,
  );
}

/** The real path of the folder that a caller named. */
export function requestedFolder(cwd: string): string {
  const real = realFolder(cwd);
  if (real === undefined) {
    throw unavailable(
      "cwd-refused",
      `${cwd} is not a folder. Pass the session's own folder as --cwd.`,
    );
  }
  return real;
}

export function assertFolder(saved: SavedSession, real: string): void {
  if (realFolder(saved.cwd) === real) return;
  throw unavailable(
    "cwd-refused",
    `Session ${saved.id} belongs to ${saved.cwd}, not to ${real}. Pass that folder as --cwd.`,
  );
}

/** The path of a session's one live file. */
export async function locateSession(
  harness: HarnessName,
  id: string,
  place: Place,
): Promise<string> {
  try {
    return (await HARNESSES[harness].sessions()).locate(storedId(id), place, WIDE.entries);
  } catch (error) {
    throw explain(error, `The ${harness} session store`, WIDE);
  }
}

/** The latest settings in a session file, read from its end under the wide limits. */
export async function readLatest(
  harness: HarnessName,
  id: string,
  path: string,
  wanted: Wanted,
): Promise<SavedSession> {
  const store = await HARNESSES[harness].sessions();
  try {
    using source = new SourceFile(path, WIDE);
    return await store.latest(source, storedId(id), wanted);
  } catch (error) {
    throw explain(error, path, WIDE);
  }
}

export async function findSession(
  harness: HarnessName,
  id: string,
  place: Place,
  wanted: Wanted,
): Promise<SavedSession> {
  return readLatest(harness, id, await locateSession(harness, id, place), wanted);
}
