/** Takes a process from its reservation to its stop. Each step is one transaction. */
import { newId } from "../system/ids.ts";
import type { JsonObject } from "../system/json.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { isAlive } from "../system/process.ts";
import { type Refusal, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { closeApproval, pendingApprovals } from "./approvals.ts";
import { record } from "./events.ts";
import {
  currentRecord,
  instanceByProcess,
  instanceOf,
  isKnown,
  newestRecords,
  recordOf,
} from "./lookup.ts";
import { type AgentRecord, type Instance, type Origin, type Profile, wasCutOff } from "./model.ts";
import { freshName } from "./names.ts";

/** A request for a name and a session, which {@link reserve} grants or refuses. */
export interface Claim {
  /** Generated if absent. */
  name?: string;
  origin: Origin;
  mode: Instance["mode"];
  profile: Profile;
  launcher: ProcessId | null;
  /** The principal that a tracked resume found. It must still be the current one. */
  keep?: string;
  /** The agent never had a turn, so it gets a new session. */
  startsAfresh?: boolean;
}

/** Refuses if a tracked process, or one that joined and was untracked, may write the session. */
export function assertNoWriter(store: Store, { sessionId }: Profile, joining: boolean): void {
  const holder = store.get<Instance>("SELECT * FROM instances WHERE sessionId = ?", sessionId);
  if (holder) {
    throw refuse(
      "session-in-use",
      `${holder.name} has session ${sessionId} open. Run \`hcom stop ${holder.name}\` first.`,
    );
  }
  const earlier = joining ? [] : store.all<AgentRecord>(
    "SELECT * FROM principals WHERE sessionId = ? AND process IS NOT NULL",
    sessionId,
  );
  const writer = earlier.find(({ process }) => isAlive(process));
  if (writer) {
    throw refuse(
      "session-in-use",
      `Process ${writer.process?.pid}, once ${writer.name}, may still write session ${sessionId}. Quit it first, or run \`hcom stop ${writer.name} --gone\` if it ended with its container.`,
    );
  }
}

function occupation({ state, mode }: Instance): string {
  if (state !== "running") return "being launched";
  return mode === "ask" ? "answering `hcom ask`" : "running";
}

/** Refuses if a process has this name, or is being launched under it. */
export function assertFree(store: Store, name: string): void {
  const row = instanceOf(store, name);
  if (!row) return;
  const pid = row.process ? ` (pid ${row.process.pid})` : "";
  const hasUi = row.state === "running" && row.mode === "tui";
  const attach = hasUi ? ` To see it, run \`hcom attach ${name}\`.` : "";
  throw refuse(
    "name-in-use",
    `${name} is ${occupation(row)}${pid}. Wait for it, or run \`hcom stop ${name}\`.${attach}`,
  );
}

/** The parts of a profile that a resume can change. */
function changeable(profile: Profile): Partial<Profile> {
  const { directory, options, endpoints, settings, sessionFile, team = 0 } = profile;
  const { movedFrom, ownPermissions, resetAt, resetOff } = profile;
  return {
    directory,
    options,
    endpoints,
    settings,
    sessionFile,
    team,
    movedFrom,
    ownPermissions,
    resetAt,
    resetOff,
  };
}

function mint(store: Store, name: string, profile: Profile): string {
  const id = newId();
  // Make the record newer than the name's last one even if the clock went back, so that their order
  // is never in doubt.
  const createdAt = Math.max(Date.now(), (newestRecords(store, name)[0]?.createdAt ?? 0) + 1);
  const { tool, tag, variables, sessionId, basis } = profile;
  store.insert("principals", {
    id,
    name,
    createdAt,
    tool,
    tag,
    variables,
    sessionId,
    basis,
    ...changeable(profile),
  });
  return id;
}

/** Keeps or creates the principal, and takes the name and the session, in one transaction. */
export function reserve(store: Store, claim: Claim): Instance {
  const { origin, mode, profile, launcher, keep } = claim;
  return store.transaction(() => {
    const name = claim.name ?? freshName((name) => isKnown(store, name));
    assertFree(store, name);
    if (keep !== undefined) {
      const { id, sessionId } = currentRecord(store, name);
      if (id !== keep || sessionId !== profile.sessionId) {
        throw refuse(
          "lifecycle-changed",
          `${name} was reclaimed or moved on meanwhile. Look at \`hcom list ${name}\`, then try again.`,
        );
      }
    }
    assertNoWriter(store, profile, mode === "joined");
    const instance: Instance = {
      name,
      principal: keep ?? mint(store, name, profile),
      processId: newId(),
      mode,
      origin,
      state: "reserved",
      token: newId(),
      launcher,
      process: null,
      server: null,
      sessionId: profile.basis || claim.startsAfresh ? null : profile.sessionId,
      prompt: null,
      stopping: 0,
      activity: null,
    };
    store.insert("instances", instance);
    const earlier = recordOf(store, keep ?? "");
    if (!earlier) return instance;
    updateRecord(store, earlier.id, changeable(profile));
    return { ...instance, before: { ...changeable(earlier), shouldRun: earlier.shouldRun } };
  });
}

/** The refusal for a launch whose row `hcom stop` has taken away. */
export function stoppedDuringLaunch(name: string): Refusal {
  return refuse("lifecycle-changed", `${name} was stopped while it was being launched.`);
}

/** Changes the row that `token` reserved, or refuses if it has been taken away. */
export function advance(
  store: Store,
  { token, name }: Pick<Instance, "token" | "name">,
  changes: Partial<Instance>,
): void {
  const assignments = Object.keys(changes).map((column) => `${column} = ?`);
  const sql = `UPDATE instances SET ${assignments} WHERE token = ?`;
  if (!store.run(sql, ...Object.values(changes), token)) throw stoppedDuringLaunch(name);
}

export function markRunning(
  store: Store,
  instance: Instance,
  process: ProcessId | null,
  facts: JsonObject = {},
): void {
  store.transaction(() => {
    advance(store, instance, { state: "running", process });
    const { origin, mode, sessionId } = instance;
    record(store, instance, "life", "started", {
      origin,
      mode,
      pid: process?.pid,
      session_id: sessionId,
      ...facts,
    });
  });
}

/**
 * Restores the agent's record after its harness has refused to start, since the same changes would
 * make the next launch fail too. A new agent is marked as one that should not run.
 */
export function takeBack(store: Store, { principal, before }: Instance): void {
  updateRecord(store, principal, before ?? { shouldRun: 0 });
}

/** Undoes a reservation for which, provably, no process was created. */
export function rollBack(store: Store, { token, principal, origin, before }: Instance): void {
  store.transaction(() => {
    const undone = store.run("DELETE FROM instances WHERE token = ?", token);
    if (!undone) return;
    if (before) updateRecord(store, principal, before);
    if (origin !== "resumed") store.run("DELETE FROM principals WHERE id = ?", principal);
  });
}

/**
 * Undoes a launch that took a stopped agent's name and then failed before it had a session, as on a
 * mistyped flag. The name goes back to the stopped agent. Returns whether the launch was undone.
 */
export function withdraw(store: Store, { processId, name }: Instance, exitCode: number): boolean {
  return store.transaction(() => {
    const row = instanceByProcess(store, processId);
    if (!row || row.sessionId !== null || row.stopping || newestRecords(store, name).length < 2) {
      return false;
    }
    rollBack(store, row);
    record(store, row, "life", "withdrawn", { exit_code: exitCode });
    return true;
  });
}

/** Closes the requests and the prompt that a process leaves open. Whatever it may have sent is recorded as unknown. */
export function closeAsk(store: Store, processId: string): void {
  store.transaction(() => {
    for (const { requestId } of pendingApprovals(store, processId)) {
      closeApproval(store, requestId, "unknown");
    }
    const row = instanceByProcess(store, processId);
    if (row?.prompt !== "submission-unknown") return;
    advance(store, row, { prompt: null });
    record(store, row, "prompt", "closed", { delivery: "unknown" });
  });
}

/** Removes the row of this one process, if it is still there. The agent's record stays. */
export function recordStop(
  store: Store,
  processId: string,
  reason: string,
  facts: JsonObject = {},
): void {
  store.transaction(() => {
    closeAsk(store, processId);
    const row = instanceByProcess(store, processId);
    if (!row) return;
    const { tool, tag, directory, variables, sessionFile, shouldRun } =
      recordOf(store, row.principal) ?? {};
    const endedAt = reason === "exited" ? Date.now() : undefined;
    if (shouldRun && row.mode === "tui" && wasCutOff(row.activity, endedAt)) {
      updateRecord(store, row.principal, { cutOff: 1 });
    }
    const snapshot = {
      tool,
      tag,
      directory,
      variables,
      session_id: row.sessionId,
      transcript_path: sessionFile,
    };
    store.run("DELETE FROM instances WHERE processId = ?", processId);
    record(store, row, "life", "stopped", {
      reason: row.stopping ? "stopped" : reason,
      ...facts,
      snapshot,
    });
  });
}

/** Removes the mark that says the agent's last turn was cut off. Returns whether it had the mark. */
export function clearCutOff(store: Store, principal: string): boolean {
  return store.run("UPDATE principals SET cutOff = 0 WHERE id = ? AND cutOff", principal);
}

/** Changes some fields of an agent's record. */
export function updateRecord(store: Store, principal: string, changes: Partial<AgentRecord>): void {
  const assignments = Object.keys(changes).map((column) => `${column} = ?`);
  store.run(
    `UPDATE principals SET ${assignments} WHERE id = ?`,
    ...Object.values(changes),
    principal,
  );
}
