/** Finds Claude's transcripts, and the folder that each belongs to now. */
import { homeOf } from "../../system/environment.ts";
import { realFolder } from "../../system/files.ts";
import { isUuid } from "../../system/ids.ts";
import { asText, parseObject } from "../../system/json.ts";
import { basename, dirname, resolve } from "../../system/paths.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { decode } from "../../system/text.ts";
import { boundedListing, peek, preferred, within, writtenAt } from "../file_search.ts";
import { ambiguous, NoSuchSession } from "../saved.ts";
import type { Place, SessionRef } from "../session.ts";

/** About as much of a transcript as one context holds. */
export const SEARCHED_BYTES = 8 * 1024 * 1024;
/** Claude repeats a session's folder and title, so that they stay this near the end. */
export const ENDING_BYTES = 64 * 1024;

export function claudeHome({ env, cwd }: Place): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || `${homeOf(env)}/.claude`);
}

export function root(place: Place): string {
  return `${claudeHome(place)}/projects`;
}

/** The name under which Claude keeps a folder's sessions. It cuts a long one, and adds a hash. */
function projectName(cwd: string): string {
  const name = cwd.replace(/[^A-Za-z0-9]/g, "-");
  const hash = cwd.split("").reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return name.length > 200 ? `${name.slice(0, 200)}-${Math.abs(hash).toString(36)}` : name;
}

/** Where Claude keeps a folder's sessions. */
export function projectFolder(place: Place, cwd: string): string {
  return `${root(place)}/${projectName(cwd)}`;
}

/**
 * Whether a transcript lies where Claude keeps those of `cwd`. Releases differ in the hash, and on
 * macOS an accent may have been composed.
 */
function isFiledUnder(cwd: string | undefined, path: string): boolean {
  return cwd !== undefined &&
    [cwd, cwd.normalize()].some((name) =>
      basename(dirname(path)).slice(0, 200) === projectName(name).slice(0, 200)
    );
}

/**
 * The folder that a session works in. Its first record has the one where it began, and later ones
 * also follow a shell's `cd`. `/cd` and a worktree move the file, and add a `relocated` record.
 */
export function folder(source: SourceFile): string | undefined {
  const first = source.head().map((line) => asText(parseObject(line)?.cwd)).find(Boolean);
  if (first === undefined) return undefined;
  const hasMoved = !isFiledUnder(first, source.path);
  for (const line of within(hasMoved ? SEARCHED_BYTES : ENDING_BYTES, source.tail())) {
    if (!hasMoved && !decode(line.subarray(0, 32)).includes("relocated")) continue;
    const { type, relocatedCwd, cwd } = parseObject(line) ?? {};
    if (type === "relocated" && asText(relocatedCwd)?.startsWith("/")) return asText(relocatedCwd);
    // A fork that was made in another folder has no such record.
    if (hasMoved && isFiledUnder(asText(cwd), source.path)) return asText(cwd);
  }
  return first;
}

/** Of the files that have one id, those that Claude could mean. It takes its own folder's first. */
function likeliest(paths: string[], place: Place): string[] {
  return preferred(paths, [
    (path) => peek(path, folder) !== undefined,
    (path) => isFiledUnder(peek(path, folder), path),
    (path) => isFiledUnder(place.cwd, path),
  ]);
}

export function list(place: Place, maxEntries: number): SessionRef[] {
  const store = root(place);
  const entries = boundedListing(maxEntries, store);
  const transcripts = (project: string): SessionRef[] =>
    entries(`${store}/${project}`).flatMap(({ name }) => {
      const id = name.slice(0, -".jsonl".length);
      return name.endsWith(".jsonl") && isUuid(id)
        ? { id, location: `${store}/${project}/${name}` }
        : [];
    });
  // A project of another name is this folder's too, if its path has since become a link to here.
  const mayBeHere = (files: SessionRef[]): boolean => {
    if (files.length === 0 || isFiledUnder(place.cwd, files[0].location)) return true;
    const cwd = files.values().map(({ location }) => peek(location, folder)).find(Boolean);
    return cwd !== undefined && realFolder(cwd) === place.cwd;
  };
  const files = entries(store).map(({ name }) => transcripts(name))
    .filter((files) => place.everywhere || mayBeHere(files)).flat();
  return [...Map.groupBy(files, ({ id }) => id)].flatMap(([id, twins]) =>
    likeliest(twins.map(({ location }) => location), place).map((location) => ({ id, location }))
  );
}

/** The path of a session's transcript. Every project is searched, as Claude itself does. */
export function locate(id: string, place: Place, maxEntries: number): string {
  const store = root(place);
  const named = (isUuid(id) ? boundedListing(maxEntries, store)(store) : [])
    .map(({ name }) => `${store}/${name}/${id}.jsonl`)
    .filter((path) => writtenAt(path) !== undefined);
  const paths = likeliest(named, place);
  if (paths.length === 0) throw new NoSuchSession(id, store);
  if (paths.length > 1) throw ambiguous(id, paths);
  return paths[0];
}
