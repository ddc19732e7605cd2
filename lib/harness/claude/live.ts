/** Follows a Claude UI through the launch's module, and without that through its status file. */
import { exists, isFolderName, readObject } from "../../system/files.ts";
import { isSessionId } from "../../system/ids.ts";
import { asList, asObject, asText, type JsonObject } from "../../system/json.ts";
import { reports } from "../follow_reports.ts";
import type { Change, Live, UiRequest, WatchedRun } from "../live.ts";
import { readReport, shownOnly } from "../report.ts";
import type { Place } from "../session.ts";
import { describeRequest } from "./requests.ts";
import { hooksAreOff } from "./settings.ts";
import { claudeHome, projectFolder } from "./store.ts";

/**
 * The state of a conversation that the Left key, in an empty input box, moved to a background job. The
 * job gives it a new id, which is reported only once a turn has saved the session.
 */
function movedTo(job: string, { reportFile }: WatchedRun): Change {
  const report = readReport(`${reportFile}.${job}`);
  const { session, ...rest } = report ?? { activity: { state: "unknown" } };
  const isSaved = session?.location && exists(session.location);
  return { ...rest, ...(isSaved && { session }), elsewhere: "background" };
}

/** A question, or a plan, wants more than a yes or a no. */
const NEEDS_ITS_DIALOG: readonly unknown[] = ["AskUserQuestion", "ExitPlanMode"];

function requestsOf({ activity }: Change, { reportFile }: WatchedRun): UiRequest[] {
  const { state, waitingFor = "" } = activity ?? {};
  if (state !== "waiting" || waitingFor === "dialog open") return [];
  const open = asList(readObject(`${reportFile}.requests`)?.open).map(asObject).map((request) => ({
    id: String(request.id),
    ...describeRequest(request, asText(request.cwd) ?? "", "session"),
    ...((!request.isHeld || NEEDS_ITS_DIALOG.includes(request.tool_name)) && { choices: [] }),
  }));
  const isUnlisted = open.length === 0 &&
    /^(input needed|\w+ (request|proposal))$/.test(waitingFor);
  return isUnlisted ? [shownOnly({ id: waitingFor, details: `Dialog: ${waitingFor}` })] : open;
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
    if (job) yield movedTo(job, run);
    else if (report) yield { ...report, requests: requestsOf(report, run), elsewhere: null };
    else if (hasReported) yield {};
    else {
      const known = sessionIn(status, run.place);
      const isSilent = known.session && hooksAreOff(run.place, run.options);
      const showsBox = status.status === "idle" && !isSilent && !run.prompted;
      yield { ...known, isSilent, earlyActivity: { state: showsBox ? "idle" : "unknown" } };
    }
  }
}

export const live: Live = {
  changes,
  whySilent: (place, options) => hooksAreOff(place, options) ? "disableAllHooks is set" : undefined,
};
