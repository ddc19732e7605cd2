/** Follows a run's report file. */
import { Alarm } from "../system/alarm.ts";
import { dirname } from "../system/paths.ts";
import type { Change, WatchedRun } from "./live.ts";
import { readReport } from "./report.ts";

/** How often a watcher looks when nothing announces a change. */
export const QUIET_MS = 2000;

/**
 * Yields the run's report each time that it may have changed, or undefined if there is none. A
 * change in a folder from `alsoWatch` also causes a look.
 */
export async function* reports(
  { reportFile, prompted, signal }: WatchedRun,
  alsoWatch: () => string[] = () => [],
): AsyncGenerator<Change | undefined> {
  using alarm = new Alarm(signal);
  let awaitsTurn = prompted;
  do {
    const report = readReport(reportFile);
    if (report?.activity?.state === "working" || report?.turn) awaitsTurn = false;
    // A UI that was given a first prompt may report idle before that turn starts.
    yield awaitsTurn && report?.activity?.state === "idle"
      ? { ...report, activity: undefined }
      : report;
  } while (await alarm.next([dirname(reportFile), ...alsoWatch()], QUIET_MS));
}
