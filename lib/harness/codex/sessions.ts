/** Reads Codex's saved sessions. Codex calls a session a thread, and its file a rollout. */
import { asObject, asText, type JsonObject, parseObject } from "../../system/json.ts";
import { isBlank, LineSplitter, readLines } from "../../system/lines.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { decode } from "../../system/text.ts";
import { fileStore } from "../file_store.ts";
import { badSettings } from "../saved.ts";
import type { Origin, SessionStore, Wanted } from "../session.ts";
import { holder } from "./holder.ts";
import {
  type CodexSession,
  isPlanning,
  isSettingsRecord,
  isUpdate,
  mayHoldSettings,
  prefixOf,
  RolloutFold,
} from "./rollout.ts";
import { codexHome, list, locate } from "./store.ts";
import { titles } from "./title.ts";
import { withReport } from "./with_report.ts";

function isCandidate(line: Uint8Array): boolean {
  return mayHoldSettings(prefixOf(line));
}

/**
 * The header, and the lines from newest to oldest. A compressed file has to be read from its start,
 * so only the lines that may hold settings are kept.
 */
async function endsOf(source: SourceFile): Promise<[Uint8Array | undefined, Iterable<Uint8Array>]> {
  if (!source.packed) return [source.head().find((line) => !isBlank(line)), source.tail()];
  const splitter = new LineSplitter(source.limits.line);
  const kept: Uint8Array[] = [];
  for await (const block of source.blocks()) {
    for (const line of splitter.push(block)) {
      if (kept.length === 0 ? !isBlank(line) : isCandidate(line)) kept.push(line.slice());
    }
  }
  return [kept[0], [...kept, splitter.rest()].reverse()];
}

/** The settings records, newest first. */
function* settingsRecords(path: string, lines: Iterable<Uint8Array>): Generator<JsonObject> {
  let first = true;
  for (const line of lines) {
    if (!isCandidate(line)) continue;
    const record = parseObject(line);
    if (!record && first) {
      throw badSettings(path, "a damaged line could be the latest settings record");
    }
    if (!record || !isSettingsRecord(record)) continue;
    first = false;
    yield record;
  }
}

async function latest(source: SourceFile, id: string, wanted: Wanted): Promise<CodexSession> {
  const [header, lines] = await endsOf(source);
  const fold = new RolloutFold(source.path, id);
  fold.add(parseObject(header ?? "") ?? {});
  // Only an update names the provider, and the last one may be far back. So may the last record
  // from outside plan mode, which has the person's own effort.
  const needed: JsonObject[] = [];
  let [hasUpdate, hasOwnEffort] = [false, false];
  for (const record of settingsRecords(source.path, lines)) {
    const [update, own] = [isUpdate(record), !isPlanning(record)];
    if (needed.length === 0 || (update && !hasUpdate) || (own && !hasOwnEffort)) {
      needed.unshift(record);
    }
    hasUpdate ||= update;
    hasOwnEffort ||= own;
    if (hasOwnEffort && (hasUpdate || !wanted.provider)) break;
  }
  needed.forEach((record) => fold.add(record));
  return fold.result();
}

/**
 * A thread's folder. A resume can move the thread, so the latest record counts, and the header is
 * the fallback.
 */
function folder(source: SourceFile): string | undefined {
  if (source.packed) return undefined;
  const cwd = /"cwd":("(?:[^"\\]|\\.)*")/;
  const line = source.tail().find((line) => isCandidate(line) && cwd.test(decode(line)));
  const [, quoted] = cwd.exec(decode(line ?? source.prefix(8192))) ?? [];
  return asText(parseObject(`{"cwd":${quoted}}`)?.cwd);
}

/**
 * A thread's mode, by the `originator` in its header. Its `source` cannot be used, because that is
 * the same for every client of a server.
 */
const MODES = new Map<unknown, Origin["mode"]>([
  ["codex-tui", "interactive"],
  ["codex_cli_rs", "interactive"],
  ["codex_exec", "headless"],
  ["baton", "headless"],
]);

async function origin(source: SourceFile): Promise<Partial<Origin>> {
  const lines = source.packed ? readLines(source.blocks(), source.limits.line) : source.head();
  for await (const line of lines) {
    if (isBlank(line)) continue;
    const { timestamp, originator } = asObject(parseObject(line)?.payload);
    return { startedAt: asText(timestamp), mode: MODES.get(originator) };
  }
  return {};
}

export const sessions: SessionStore<CodexSession> = {
  variables: ["CODEX_HOME"],
  root: (place) => `${codexHome(place)}/sessions`,
  withReport,
  holder: (id, place) => holder(id, codexHome(place)),
  ...fileStore({
    locate,
    list,
    folder,
    origin,
    latest,
    titles,
    strict: {
      source: "codex-rollout-v1",
      continuation: "native-approvals",
      malformed: "session-unavailable",
      fold: (path, id) => new RolloutFold(path, id),
    },
  }),
};
