import { basename, resolve } from "node:path";
import { homeOf } from "../../system/environment.ts";
import { ifPresent } from "../../system/files.ts";
import { isUuid } from "../../system/ids.ts";
import { asText, parseObject } from "../../system/json.ts";
import { refuse } from "../../system/refusal.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { boundedListing, fileStore } from "../file_store.ts";
import { ambiguous, NoSuchSession } from "../saved.ts";
import type { Place, SessionRef, SessionStore, Wanted } from "../session.ts";
import { holder } from "./holder.ts";
import { withReport } from "./reported.ts";
import { showsLimits, toolLimitsOf } from "./tool_limits.ts";
import { type ClaudeSession, settingsOf } from "./transcript.ts";

/** About as much of a transcript as one context holds. */
const SEARCHED_BYTES = 8 * 1024 * 1024;

export function claudeHome({ env, cwd }: Place): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || `${homeOf(env)}/.claude`);
}

function root(place: Place): string {
  return `${claudeHome(place)}/projects`;
}

/** Where Claude keeps a folder's sessions. It cuts a long name at 200 characters, and adds a hash. */
export function projectFolder(place: Place, cwd: string): string {
  const name = cwd.replace(/[^A-Za-z0-9]/g, "-");
  const hash = cwd.split("").reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${root(place)}/${
    name.length > 200 ? `${name.slice(0, 200)}-${Math.abs(hash).toString(36)}` : name
  }`;
}

/** Two folders can have one name, so this only narrows the search. */
function mayBelongTo(place: Place, name: string): boolean {
  return name.slice(0, 200) === basename(projectFolder(place, place.cwd)).slice(0, 200);
}

function list(place: Place, maxEntries: number): SessionRef[] {
  const entries = boundedListing(maxEntries);
  const store = root(place);
  return entries(store).filter(({ name }) => place.everywhere || mayBelongTo(place, name))
    .flatMap((project) =>
      entries(`${store}/${project.name}`).flatMap(({ name }) => {
        const id = name.slice(0, -".jsonl".length);
        return name.endsWith(".jsonl") && isUuid(id)
          ? { id, location: `${store}/${project.name}/${name}` }
          : [];
      })
    );
}

/** Claude itself finds an id in any project, so a twin anywhere makes it ambiguous. */
function locate(id: string, place: Place, maxEntries: number): string {
  const store = root(place);
  const paths = (isUuid(id) ? boundedListing(maxEntries)(store) : [])
    .map(({ name }) => `${store}/${name}/${id}.jsonl`)
    .filter((path) => ifPresent(() => Deno.lstatSync(path)));
  if (paths.length === 0) throw new NoSuchSession(id, store);
  if (paths.length > 1) throw ambiguous(id, paths);
  return paths[0];
}

/** Later records follow a shell's `cd`; the first one has the session's own folder. */
function folder(source: SourceFile): string | undefined {
  return source.head().map((line) => asText(parseObject(line)?.cwd)).find(Boolean);
}

/** Claude lists the tools in its first turn, and later only their changes, which are near the end. */
function limitLines(source: SourceFile): Uint8Array[] {
  const within = (lines: IteratorObject<Uint8Array>, bytes: number): Uint8Array[] => {
    const found: Uint8Array[] = [];
    for (const line of lines) {
      if (showsLimits(line)) found.push(line.slice());
      if ((bytes -= line.length) < 0) break;
    }
    return found;
  };
  const first = source.info.size > SEARCHED_BYTES ? within(source.head(), SEARCHED_BYTES / 8) : [];
  return [...first, ...within(source.tail(), SEARCHED_BYTES).reverse()];
}

function latest(source: SourceFile, id: string, wanted: Wanted): ClaudeSession {
  const cwd = folder(source);
  if (cwd === undefined) {
    throw refuse(
      "session-unavailable",
      `${source.path} holds no conversation yet. Start a new session.`,
    );
  }
  return {
    ...settingsOf({ id, location: source.path, cwd }, source.tail()),
    ...(wanted.limits && toolLimitsOf(limitLines(source))),
  };
}

export const sessions: SessionStore<ClaudeSession> = {
  variables: ["CLAUDE_CONFIG_DIR"],
  root,
  ...fileStore({ locate, list, folder, latest }),
  withReport,
  holder: (id, place) => holder(id, claudeHome(place)),
};
