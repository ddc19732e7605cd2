/** Follows a Claude UI through the launch's module, and without that through its status file. */
import { exists, readObject } from "../../system/files.ts";
import { isSessionId } from "../../system/ids.ts";
import { asText, type JsonObject } from "../../system/json.ts";
import { isFolderName } from "../../system/paths.ts";
import type { Change, Live, WatchedRun } from "../live.ts";
import { readReport, reports } from "../report.ts";
import type { Place } from "../session.ts";
import { hooksAreOff } from "./settings.ts";
import { claudeHome, projectFolder } from "./store.ts";

/**
 * Left in an empty box moves the conversation to a background job, under a new id. It has that id
 * only once the job has saved it, which takes a turn.
 */
function movedTo(job: string, { reportFile }: WatchedRun): Change {
  const report = readReport(`${reportFile}.${job}`);
  if (!report) return { activity: { state: "unknown" } };
  const { session, ...rest } = report;
  return session?.location && exists(session.location) ? report : rest;
}

/** With its hooks off Claude reports nothing, yet its session must still be found again. */
function sessionIn({ sessionId: id, cwd }: JsonObject, place: Place): Change {
  if (!isSessionId(id) || !isFolderName(cwd)) return {};
  return { session: { id, location: `${projectFolder(place, cwd)}/${id}.jsonl` }, folder: cwd };
}

async function* changes(run: WatchedRun): AsyncGenerator<Change> {
  const statusFolder = `${claudeHome(run.place)}/sessions`;
  let hasReported = false;
  // Claude deletes its status file as it exits.
  let status: JsonObject = {};
  for await (const report of reports(run, () => hasReported ? [] : [statusFolder])) {
    hasReported ||= report !== undefined;
    status = readObject(`${statusFolder}/${run.pid}.json`) ?? status;
    const job = asText(status.parkedJobId);
    yield job ? movedTo(job, run) : report ?? (hasReported ? {} : sessionIn(status, run.place));
  }
}

export const live: Live = {
  changes,
  whySilent: (place, options) => hooksAreOff(place, options) ? "disableAllHooks is set" : undefined,
};
