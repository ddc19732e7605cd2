/** Takes what a harness reports into the agent's record and its history. */
import type { Change } from "../harness/live.ts";
import { isSaved } from "../harness/registry.ts";
import { readReport } from "../harness/report.ts";
import { sameJson } from "../system/json.ts";
import type { Store } from "../system/store.ts";
import { record } from "./events.ts";
import { reportFile } from "./folders.ts";
import { advance, clearCutOff, updateRecord } from "./lifecycle.ts";
import { instanceByProcess, recordOf } from "./lookup.ts";
import type { AgentRecord, Basis, Instance } from "./model.ts";

/**
 * The saved session to fall back on while the agent's current one, at location `next`, is unsaved.
 * `hasSwitched` says that the UI has just left one session for another, as after a clear.
 */
function basisFor(agent: AgentRecord, next: string | null, hasSwitched: boolean): Basis | null {
  const { tool, sessionId: id, sessionFile: location, basis = null } = agent;
  if ((!hasSwitched && !basis) || isSaved(tool, next)) return null;
  if (!hasSwitched) return basis;
  if (id && location && isSaved(tool, location)) return { id, location };
  return basis && { id: basis.id, location: basis.location };
}

function noteSession(
  store: Store,
  row: Instance,
  agent: AgentRecord,
  { id, location }: NonNullable<Change["session"]>,
): void {
  const hasMoved = id !== agent.sessionId || (location ?? agent.sessionFile) !== agent.sessionFile;
  if (hasMoved) updateRecord(store, agent.id, { sessionId: id, sessionFile: location });
  const basis = basisFor(agent, location, row.sessionId !== null && id !== row.sessionId);
  if (!sameJson(basis, agent.basis)) updateRecord(store, agent.id, { basis });
  if (id === row.sessionId) return;
  advance(store, row, { sessionId: id });
  record(store, row, "session", "bound", { session_id: id, previous: row.sessionId });
}

/**
 * Stores a change of settings or folder. The event omits permission rules, which can quote a
 * command.
 */
function noteSettings(
  store: Store,
  row: Instance,
  agent: AgentRecord,
  { settings, folder = agent.directory }: Change,
): void {
  const next = { ...agent.settings, ...settings };
  if (folder === agent.directory && sameJson(next, agent.settings ?? {})) return;
  updateRecord(store, agent.id, {
    directory: folder,
    ...(settings && { settings: { ...next, at: Date.now() } }),
  });
  const { model, effort, permissions, folders } = next;
  record(store, row, "settings", "changed", {
    model,
    effort,
    permissions,
    folders,
    directory: folder,
  });
}

/** Stores the agent's activity and the end of a turn. Returns whether anything changed. */
function noteActivity(store: Store, row: Instance, change: Change): boolean {
  const { earlyActivity, activity = earlyActivity, turn } = change;
  const before = row.activity;
  const { state, waitingFor } = activity ?? before ?? { state: "unknown" as const };
  const isSame = state === before?.state;
  const ended = turn && turn.id !== before?.turn;
  if (!before || (isSame && waitingFor === before.waitingFor && !ended)) return false;
  // An interrupted turn stays open only until the next change, so that opening a menu later does
  // not count as being in the middle of a turn.
  const staysOpen = before.isOpen && before.state !== "idle";
  const hasBegun = state === "working" && !isSame;
  advance(store, row, {
    activity: {
      state,
      since: isSame ? before.since : Date.now(),
      waitingFor,
      isOpen: ended ? turn.outcome === "interrupted" : staysOpen || hasBegun,
      turn: turn?.id ?? before.turn,
    },
  });
  if (state === "working" || ended) clearCutOff(store, row.principal);
  // A quick turn's start and end can come in one report.
  const startsFirst = ended && before.state === "idle";
  if (startsFirst) record(store, row, "activity", "working");
  if (ended) record(store, row, "activity", "turn-ended", { outcome: turn.outcome });
  const lastRecorded = startsFirst ? "working" : before.state;
  if (state !== lastRecorded) record(store, row, "activity", state, { waiting_for: waitingFor });
  return true;
}

/** Writes only what differs. A process whose row has gone changes nothing. */
export function applyChange(store: Store, processId: string, change: Change): void {
  store.transaction(() => {
    const row = instanceByProcess(store, processId);
    const agent = row && recordOf(store, row.principal);
    if (!row || !agent) return;
    const { session, context } = change;
    // Date the settings again at each change of activity, so that they can be told from those of a
    // later run without hcom.
    if (noteActivity(store, row, change) && agent.settings && change.settings) {
      updateRecord(store, agent.id, { settings: { ...agent.settings, at: Date.now() } });
    }
    const reportsActivity = (change.activity?.state ?? "unknown") !== "unknown";
    if (!row.isReady && (change.isSilent || reportsActivity)) {
      advance(store, row, { isReady: 1, firstPermissions: change.settings?.permissions });
      // The session has now been given the agent's own permissions again.
      if (row.mode === "tui") updateRecord(store, agent.id, { ownPermissions: null });
    }
    if (session) noteSession(store, row, agent, session);
    noteSettings(store, row, agent, change);
    if (context && !sameJson(context, agent.context)) updateRecord(store, agent.id, { context });
  });
}

/**
 * Notes that the reported settings were in force up to `until`. What the session saves after that
 * time comes from a run without hcom.
 */
export function confirmSettings(store: Store, principal: string, until = Date.now()): void {
  store.transaction(() => {
    const settings = recordOf(store, principal)?.settings;
    if (settings) updateRecord(store, principal, { settings: { ...settings, heldUntil: until } });
  });
}

/** Applies a harness's last report, for when its launcher has died and cannot do so. */
export function catchUp(store: Store, { processId, principal }: Instance): void {
  const report = readReport(reportFile(store, processId));
  if (!report || report.at <= (recordOf(store, principal)?.settings?.at ?? 0)) return;
  const { session, folder, settings, context } = report;
  applyChange(store, processId, { session, folder, settings, context });
  confirmSettings(store, principal, report.at);
}
