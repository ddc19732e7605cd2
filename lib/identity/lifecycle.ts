/** Every change to an agent's row. Each is one transaction, and checks that the row is still its own. */
import { newId } from "../system/ids.ts";
import type { JsonObject } from "../system/json.ts";
import { isAlive, type ProcessId } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { closeApproval, pendingApprovals } from "./approvals.ts";
import { record } from "./events.ts";
import {
  bindingOf,
  currentBinding,
  instanceByProcess,
  instanceOf,
  isKnown,
  newestBindings,
} from "./lookup.ts";
import { type Binding, type Instance, type Origin, type Profile, refuse } from "./model.ts";
import { freshName } from "./names.ts";

export interface Claim {
  /** Generated if absent. */
  name?: string;
  origin: Origin;
  mode: Instance["mode"];
  profile: Profile;
  launcher: ProcessId | null;
  /** The principal that a tracked resume found. It must still be the current one. */
  keep?: string;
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
  const earlier = joining ? [] : store.all<Binding>(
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

export function assertFree(store: Store, name: string): void {
  const row = instanceOf(store, name);
  if (!row) return;
  const doing = row.state !== "running"
    ? "being launched"
    : row.mode === "ask"
    ? "answering `hcom ask`"
    : "running";
  throw refuse(
    "name-in-use",
    `${name} is ${doing}${
      row.process ? ` (pid ${row.process.pid})` : ""
    }. Wait for it, or run \`hcom stop ${name}\`.`,
  );
}

function mint(store: Store, name: string, profile: Profile): string {
  const id = newId();
  // Later than the name's last lifecycle, whatever the clock does, so that order is never in doubt.
  const createdAt = Math.max(Date.now(), (newestBindings(store, name)[0]?.createdAt ?? 0) + 1);
  const { tool, tag, directory, options, variables, endpoints, reported, sessionId, sessionFile } =
    profile;
  store.insert("principals", {
    id,
    name,
    createdAt,
    tool,
    tag,
    directory,
    options,
    variables,
    endpoints,
    reported,
    sessionId,
    sessionFile,
  });
  return id;
}

/** Resolves or mints the principal, and takes the name and the session, in one step. */
export function reserve(store: Store, claim: Claim): Instance {
  const { origin, mode, profile, launcher, keep } = claim;
  return store.transaction(() => {
    const name = claim.name ?? freshName((name) => isKnown(store, name));
    assertFree(store, name);
    if (keep !== undefined) {
      const { id, sessionId } = currentBinding(store, name);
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
      sessionId: profile.sessionId,
      prompt: null,
      stopping: 0,
    };
    store.insert("instances", instance);
    store.run("UPDATE principals SET endpoints = ? WHERE id = ?", profile.endpoints, keep);
    return instance;
  });
}

/** Changes the row that `token` reserved, or refuses if it has been taken away. */
export function advance(
  store: Store,
  { token, name }: Pick<Instance, "token" | "name">,
  changes: Partial<Instance>,
): void {
  const assignments = Object.keys(changes).map((column) => `${column} = ?`);
  if (
    store.run(
      `UPDATE instances SET ${assignments} WHERE token = ?`,
      ...Object.values(changes),
      token,
    )
  ) return;
  throw refuse("lifecycle-changed", `${name} was stopped while it was being launched.`);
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

/** Undoes a reservation for which, provably, no process was created. */
export function rollBack(store: Store, { token, principal, origin }: Instance): void {
  store.transaction(() => {
    const undone = store.run("DELETE FROM instances WHERE token = ?", token);
    if (undone && origin !== "resumed") store.run("DELETE FROM principals WHERE id = ?", principal);
  });
}

/**
 * A harness that fails before it has any session, as on a mistyped flag, never became an agent.
 * If it took a stopped agent's name, the name goes back. Returns whether it did.
 */
export function withdraw(store: Store, { processId, name }: Instance, exitCode: number): boolean {
  return store.transaction(() => {
    const row = instanceByProcess(store, processId);
    if (!row || row.sessionId !== null || row.stopping || newestBindings(store, name).length < 2) {
      return false;
    }
    rollBack(store, row);
    record(store, row, "life", "withdrawn", { exit_code: exitCode });
    return true;
  });
}

/** Closes what an `ask` leaves open. Whatever it may have sent is recorded as unknown. */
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

/** Removes the row of this one process, if it is still there. The binding stays. */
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
    const { tool, tag, directory, variables, sessionFile } = bindingOf(store, row.principal) ?? {};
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

/** The harness says which session it has open now. The principal stays. */
export function noteSession(
  store: Store,
  processId: string,
  sessionId: string,
  sessionFile: string | null,
): void {
  store.transaction(() => {
    const row = instanceByProcess(store, processId);
    if (!row) return;
    advance(store, row, { sessionId });
    store.run(
      "UPDATE principals SET sessionId = ?, sessionFile = ? WHERE id = ?",
      sessionId,
      sessionFile,
      row.principal,
    );
    if (row.sessionId !== sessionId) {
      record(store, row, "session", "bound", { session_id: sessionId, previous: row.sessionId });
    }
  });
}

/** The harness says which permission mode it is in now. */
export function noteMode(store: Store, processId: string, mode: string): void {
  store.run(
    "UPDATE principals SET reported = ? WHERE id = (SELECT principal FROM instances WHERE processId = ?)",
    { at: Date.now(), mode },
    processId,
  );
}
