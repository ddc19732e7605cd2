/** Follows a Codex UI through its rollouts, with a hook and the pane's title for approvals. */
import { Alarm } from "../../system/alarm.ts";
import { asObject } from "../../system/json.ts";
import { dirname } from "../../system/paths.ts";
import { attempt } from "../../system/process.ts";
import { QUIET_MS } from "../follow_reports.ts";
import type { Change, Live, UiRequest, WatchedRun } from "../live.ts";
import type { NativeOption } from "../options.ts";
import { readReport, type Report, shownOnly } from "../report.ts";
import type { Place } from "../session.ts";
import { CommandLog } from "./command_log.ts";
import { type CodexConfig, readConfig } from "./config.ts";
import { launchSettings } from "./new_thread.ts";
import { codexHome } from "./store.ts";
import type { ThreadState } from "./thread_state.ts";
import { UiThreads } from "./ui_threads.ts";

/** How often to look while only the title, or a lock's owner, can show the next change. */
const BUSY_MS = 120;

/** How long after its hook an approval's dialog is surely open, if it has not been answered. */
const DIALOG_MS = 500;
/** The pane's title has a spinner character while Codex works, and none while it asks. */
const SPINNER = /[\u2800-\u28ff]/;

/** One approval request, from its hook until the person has answered. */
class Approval {
  readonly report: Report;
  isOver = false;
  #wasShown = false;

  constructor(report: Report) {
    this.report = report;
  }

  /**
   * Whether the person has yet to answer. After a Yes the rollout gets no record until the tool
   * ends, but the pane's title changes at once.
   */
  isWaiting({ outputAt, asksPerson }: ThreadState, title: string | undefined): boolean {
    const isShown = title?.includes("Action Required") === true;
    this.#wasShown ||= isShown;
    // The dialog can open and be answered between two looks. So once it has had time to open, a
    // spinner in the title counts as an answer.
    const isLate = title !== undefined && Date.now() - this.report.at > DIALOG_MS;
    this.isOver ||= !isShown && (this.#wasShown || outputAt >= this.report.at);
    return isShown || (!this.isOver && asksPerson && !(isLate && SPINNER.test(title)));
  }
}

/**
 * The request to show for a tool that waits for the person. It raises no hook, so only its name is
 * known.
 */
function question({ pendingTools: [tool], outputAt }: ThreadState): UiRequest[] {
  return tool ? [shownOnly({ id: `${tool} ${outputAt}`, details: `Tool: ${tool}` })] : [];
}

function hasHooksOn({ settings }: CodexConfig): boolean {
  return asObject(settings.features).hooks !== false;
}

function whySilent(place: Place, options: readonly NativeOption[]): string | undefined {
  return !hasHooksOn(readConfig(place, options))
    ? "its hooks feature is off, so an open approval cannot be seen"
    : undefined;
}

async function* changes(run: WatchedRun): AsyncGenerator<Change> {
  using alarm = new Alarm(run.signal);
  const threads = new UiThreads(run);
  const config = readConfig(run.place, run.options);
  const hasHooks = hasHooksOn(config);
  const commands = new CommandLog(codexHome(run.place));

  let settings = run.settings ?? launchSettings(config, run.options);
  let threadId: string | undefined;
  let request: Approval | undefined;
  let awaitsTurn = run.prompted;

  async function activityOf(
    state: ThreadState,
    report: Report | undefined,
  ): Promise<Change["activity"]> {
    const { runningSince, pendingTools } = state;
    awaitsTurn &&= runningSince === undefined && !state.turn;
    // The dialog of a subagent or a side chat needs the person just as much.
    const asker = [...threads.asides, state].find((thread) =>
      report?.activity && report.at >= (thread.runningSince ?? Infinity) &&
      (thread === state || thread.pendingTools.length > 0)
    );
    const isKnown = request?.report.at === report?.at;
    if (!asker || !report) request = undefined;
    else if (!isKnown) request = new Approval(report);
    if (asker && request && !request.isOver && request.isWaiting(asker, await run.title())) {
      return request.report.activity;
    }
    if (runningSince === undefined) return awaitsTurn ? undefined : { state: "idle" };
    if (state.asksPerson && pendingTools.includes("request_permissions")) {
      return { state: "waiting", waitingFor: "permissions" };
    }
    if (pendingTools.some((name) => name.startsWith("request_user_input"))) {
      return { state: "waiting", waitingFor: "question" };
    }
    // With hooks off, a pending tool may be running or may be waiting for approval.
    const mayBeAsking = !hasHooks && state.asksPerson && pendingTools.length > 0;
    return { state: mayBeAsking ? "unknown" : "working" };
  }

  function pace(): number {
    if (threads.isUnsettled) return BUSY_MS / 4;
    return request && !request.isOver ? BUSY_MS : QUIET_MS;
  }

  do {
    const report = readReport(run.reportFile);
    const thread = threads.current(report?.session?.id, () => commands.hasJustCleared());
    if (!thread) continue;
    const { folder, context = { tokens: null, window: null }, turn } = thread.state;
    if (threadId !== undefined && threadId !== thread.id && !thread.state.settings) {
      // A new thread keeps the permissions of the one before it, and reads the config again.
      const next = attempt(() => launchSettings(readConfig(run.place, run.options), run.options));
      settings = {
        ...settings,
        model: next?.model ?? settings.model,
        effort: next?.effort ?? settings.effort,
      };
    }
    threadId = thread.id;
    const mayHaveChanged = commands.hasRunPermissions();
    settings = thread.state.settings ??
      (mayHaveChanged ? { ...settings, permissions: null } : settings);
    const session = { id: thread.id, location: thread.path };
    yield {
      session,
      folder,
      settings,
      context,
      turn,
      activity: await activityOf(thread.state, report),
      requests: request && !request.isOver ? request.report.requests : question(thread.state),
      elsewhere: threads.asides.length > 0 ? "beside" : null,
    };
  } while (await alarm.next([dirname(run.reportFile), commands.path, ...threads.watched], pace()));
}

export const live: Live = { changes, whySilent };
