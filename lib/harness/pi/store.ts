/** Finds Pi's session files. */
import { homeOf } from "../../system/environment.ts";
import { readObject, realFolder } from "../../system/files.ts";
import { isSessionId } from "../../system/ids.ts";
import { asText, type JsonObject, parseObject } from "../../system/json.ts";
import { isBlank } from "../../system/lines.ts";
import { basename, dirname, expandPath } from "../../system/paths.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { boundedListing, peek, preferred, writtenAt } from "../file_search.ts";
import { lastValue, type NativeOption } from "../options.ts";
import { ambiguous, NoSuchSession } from "../saved.ts";
import type { Place, SessionRef } from "../session.ts";

export function agentFolder({ env, cwd }: Place, options: readonly NativeOption[] = []): string {
  const chosen = lastValue("--agent-dir", options) || env.PI_CODING_AGENT_DIR;
  return expandPath(cwd, chosen || `${homeOf(env)}/.pi/agent`, env.HOME);
}

/** The one folder for all projects that the user chose, if any. */
function flatStore(place: Place): string | undefined {
  const setting = (folder: string): string | undefined =>
    asText(readObject(`${folder}/settings.json`)?.sessionDir);
  const chosen = place.env.PI_CODING_AGENT_SESSION_DIR || setting(`${place.cwd}/.pi`) ||
    setting(agentFolder(place));
  return chosen ? expandPath(place.cwd, chosen, place.env.HOME) : undefined;
}

export function root(place: Place): string {
  return flatStore(place) ?? `${agentFolder(place)}/sessions`;
}

export function firstRecord(source: SourceFile): JsonObject | undefined {
  return parseObject(source.head().find((line) => !isBlank(line)) ?? "");
}

/** What a file's header says, if it is a session's. Pi goes by this, and not by the file's name. */
function headerAt(path: string): { id: string; cwd: string } | undefined {
  const { type, id, cwd } = peek(path, firstRecord) ?? {};
  return type === "session" && isSessionId(id) ? { id, cwd: asText(cwd) ?? "" } : undefined;
}

/** The name under which Pi keeps a folder's sessions. */
function projectName(cwd: string): string {
  return `--${cwd.slice(1).replace(/[/\\:]/g, "-")}--`;
}

function isFiledUnder(cwd: string | undefined, path: string): boolean {
  return cwd !== undefined && basename(dirname(path)) === projectName(cwd);
}

/** The files that may be sessions: those filed under this folder, and then, on demand, the others. */
function* candidates(place: Place, maxEntries: number): Generator<string[]> {
  const store = root(place);
  const entries = boundedListing(maxEntries, store);
  const filesIn = (folder: string): string[] =>
    entries(folder).flatMap(({ name }) => name.endsWith(".jsonl") ? `${folder}/${name}` : []);
  if (flatStore(place)) return yield filesIn(store);
  const own = projectName(place.cwd);
  yield filesIn(`${store}/${own}`);
  // A project of another name is this folder's too, if its path has since become a link to here.
  const isHere = (files: string[]): boolean =>
    realFolder(files.values().map(headerAt).find(Boolean)?.cwd ?? "") === place.cwd;
  yield entries(store).filter(({ name }) => name !== own)
    .map(({ name }) => filesIn(`${store}/${name}`))
    .filter((files) => place.everywhere || isHere(files)).flat();
}

function isNamedFor(id: string, path: string): boolean {
  return path.endsWith(`_${id}.jsonl`);
}

/** Of the files that hold one session, those that Pi itself would have written. */
function likeliest(id: string, paths: string[]): string[] {
  return preferred(paths, [
    (path) => headerAt(path)?.id === id,
    (path) => isFiledUnder(headerAt(path)?.cwd, path),
    (path) => isNamedFor(id, path),
  ]);
}

/**
 * A file name whose id can be trusted without reading the header. Releases from before UUID v7 could
 * put another id in the name.
 */
const TRUSTED_NAME = /Z_([0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21})\.jsonl$/;

export function list(place: Place, maxEntries: number): SessionRef[] {
  const paths = [...candidates(place, maxEntries)].flat();
  const byId = Map.groupBy(paths, (path) => TRUSTED_NAME.exec(path)?.[1] ?? headerAt(path)?.id);
  return [...byId].flatMap(([id, twins]) =>
    id === undefined ? [] : likeliest(id, twins).map((location) => ({ id, location }))
  );
}

export function locate(id: string, place: Place, maxEntries: number): string {
  const holds = (path: string): boolean => headerAt(path)?.id === id;
  let damaged: string | undefined;
  for (const files of candidates(place, maxEntries)) {
    const named = files.filter((path) => isNamedFor(id, path) && writtenAt(path) !== undefined);
    const paths = likeliest(id, (named.some(holds) ? named : files).filter(holds));
    if (paths.length > 1) throw ambiguous(id, paths);
    if (paths.length > 0) return paths[0];
    damaged ??= named[0];
  }
  // A file with the right name and a bad header is returned, so that its reader can say what is wrong.
  if (damaged) return damaged;
  throw new NoSuchSession(
    id,
    place.everywhere ? root(place) : `${root(place)} for the folder ${place.cwd}`,
  );
}
