/** Pi's saved sessions: reads a session file's settings and tools. */
import { asText, parseObject } from "../../system/json.ts";
import type { SourceFile } from "../../system/source_file.ts";
import { decode } from "../../system/text.ts";
import { open } from "../file_search.ts";
import { fileStore } from "../file_store.ts";
import { badSettings, type SavedSession } from "../saved.ts";
import type { SessionStore } from "../session.ts";
import { type Entry, EntryFold, entryOf, headerOf, settingsOf, toolsOf } from "./entries.ts";
import { withReport } from "./reported.ts";
import { firstRecord, list, locate, root } from "./store.ts";
import { titleOf } from "./title.ts";

/** The start of an entry, unless its type is whole and is not that of a change of settings. */
const MAY_CHANGE_SETTINGS = /^\{(?!"type":"(?!model_change|thinking_level_change)\w+")/;

/** Pi passes over a torn line. It matters only at the end, where it could have been the leaf. */
function* entriesNewestFirst(source: SourceFile): Generator<Entry> {
  let atEnd = true;
  for (const line of source.tail()) {
    const record = parseObject(line);
    if (record) {
      atEnd = false;
      if (record.type !== "session") yield entryOf(record);
    } else if (atEnd && MAY_CHANGE_SETTINGS.test(decode(line.subarray(0, 64)))) {
      throw badSettings(source.path, "a damaged last line could be a change of settings");
    }
  }
}

/**
 * Whether Pi gives the session its thinking level back by itself. It does once there is an entry
 * for it and a message, and both are among the first. Otherwise it would take today's default.
 */
function restoresLevel(source: SourceFile): boolean {
  const types = new Set(source.head().take(6).map((line) => parseObject(line)?.type));
  return types.has("thinking_level_change") && types.has("message");
}

/** The tools that a session last had. Pi restores them itself, so this serves only to narrow them. */
export function recordedTools({ id, location: path }: SavedSession): string[] | undefined {
  using source = open(path);
  return toolsOf(headerOf(firstRecord(source), path, id), entriesNewestFirst(source));
}

export const sessions: SessionStore = {
  variables: ["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"],
  root,
  withReport,

  ...fileStore({
    opensByPath: true,
    locate,
    list,
    folder: (source) => asText(firstRecord(source)?.cwd),
    // Pi saves the same with a UI as without.
    origin: (source) => ({ startedAt: asText(firstRecord(source)?.timestamp) }),
    titles: () => titleOf,
    latest: (source, id, wanted) =>
      settingsOf(
        headerOf(firstRecord(source), source.path, id),
        entriesNewestFirst(source),
        wanted.effort || !restoresLevel(source),
      ),
    strict: {
      source: "pi-session-v1",
      continuation: "resume",
      malformed: "settings-unavailable",
      fold: (path, id) => new EntryFold(path, id),
    },
  }),
};
