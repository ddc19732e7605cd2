/** Claude's saved sessions: reads a transcript's settings, limits and origin. */
import { readObject } from "../../system/files.ts";
import { asText, parseObject } from "../../system/json.ts";
import { dirname } from "../../system/paths.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { peek, within } from "../file_search.ts";
import { fileStore } from "../file_store.ts";
import { EmptySession } from "../saved.ts";
import type { Origin, SessionStore, Wanted } from "../session.ts";
import { foldersOf, showsFolders } from "./extra_folders.ts";
import { holder } from "./holder.ts";
import { withReport } from "./reported.ts";
import { claudeHome, folder, list, locate, root, SEARCHED_BYTES } from "./store.ts";
import { titleOf } from "./title.ts";
import { showsLimits, toolLimitsOf } from "./tool_limits.ts";
import { type ClaudeSession, settingsOf } from "./transcript.ts";
import { worktreeOf } from "./worktree.ts";

/**
 * The lines that `shows` picks, oldest first. Claude states such facts in its first turn, and later
 * only their changes, which are near the end.
 */
function evidence(source: SourceFile, shows: (line: Uint8Array) => boolean): Uint8Array[] {
  const pick = (bytes: number, lines: Iterable<Uint8Array>): Uint8Array[] => [
    ...within(bytes, lines).filter(shows).map((line) => line.slice()),
  ];
  const first = source.info.size > SEARCHED_BYTES ? pick(SEARCHED_BYTES / 8, source.head()) : [];
  return [...first, ...pick(SEARCHED_BYTES, source.tail()).reverse()];
}

/** The model in the strongest settings file that names one. The user's file lies beside the store. */
function configuredModel(cwd: string, transcript: string): string | undefined {
  return [
    `${cwd}/.claude/settings.local.json`,
    `${cwd}/.claude/settings.json`,
    `${dirname(dirname(dirname(transcript)))}/settings.json`,
  ].values().map((path) => asText(peek(path, ({ path }) => readObject(path))?.model)).find(Boolean);
}

function latest(source: SourceFile, id: string, wanted: Wanted): ClaudeSession {
  const cwd = folder(source);
  if (cwd === undefined) throw new EmptySession(source.path);
  const search = (shows: (line: Uint8Array) => boolean): Uint8Array[] => evidence(source, shows);
  const saved = settingsOf({ id, location: source.path, cwd }, source.tail(), {
    search,
    configuredModel: () => configuredModel(cwd, source.path),
  });
  saved.worktree = worktreeOf(cwd, search);
  if (!wanted.limits) return saved;
  const lines = evidence(source, (line) => showsLimits(line) || showsFolders(line));
  return {
    ...saved,
    ...toolLimitsOf(lines.filter(showsLimits)),
    folders: foldersOf(lines.filter(showsFolders)),
  };
}

function modeOf(entrypoint: string | undefined): Origin["mode"] {
  if (entrypoint === "cli") return "interactive";
  return entrypoint?.startsWith("sdk-") ? "headless" : "unknown";
}

function origin(source: SourceFile): Partial<Origin> {
  const { timestamp, entrypoint } = source.head().map(parseObject).find((record) => record?.cwd) ??
    {};
  return { startedAt: asText(timestamp), mode: modeOf(asText(entrypoint)) };
}

export const sessions: SessionStore<ClaudeSession> = {
  variables: ["CLAUDE_CONFIG_DIR"],
  root,
  ...fileStore({ locate, list, folder, origin, latest, titles: () => titleOf }),
  withReport,
  holder: (id, place) => holder(id, claudeHome(place)),
};
