/** Follows a Claude UI through the launch's module, and without that through its status file. */
import { readObject } from "../../system/files.ts";
import { isSessionId } from "../../system/ids.ts";
import { isFolderName } from "../../system/paths.ts";
import type { Change, Live, WatchedRun } from "../live.ts";
import { reports } from "../report.ts";
import { claudeHome, projectFolder } from "./sessions.ts";
import { hooksAreOff } from "./settings.ts";

async function* changes(run: WatchedRun): AsyncGenerator<Change> {
  const statusFolder = `${claudeHome(run.place)}/sessions`;
  let hasReported = false;
  for await (const report of reports(run, () => hasReported ? [] : [statusFolder])) {
    hasReported ||= report !== undefined;
    if (report) yield report;
    if (hasReported) continue;
    // With its hooks off Claude reports nothing, yet its session must still be found again.
    const { sessionId: id, cwd } = readObject(`${statusFolder}/${run.pid}.json`) ?? {};
    if (isSessionId(id) && isFolderName(cwd)) {
      yield {
        session: { id, location: `${projectFolder(run.place, cwd)}/${id}.jsonl` },
        folder: cwd,
      };
    }
  }
}

export const live: Live = {
  changes,
  whySilent: (place, options) => hooksAreOff(place, options) ? "disableAllHooks is set" : undefined,
};
