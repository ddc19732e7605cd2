/**
 * Finds agents' records and rows. Where the records of a name disagree, it refuses and never
 * guesses.
 */
import { isUuidV4, storedId } from "../system/ids.ts";
import { nearest } from "../system/nearest.ts";
import type { Reason } from "../system/reasons.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { lastStop } from "./events.ts";
import type { AgentRecord, Instance } from "./model.ts";
import { splitName } from "./names.ts";

export function instanceOf(store: Store, name: string): Instance | undefined {
  return store.get("SELECT * FROM instances WHERE name = ?", name);
}

export function instanceByProcess(store: Store, processId: string): Instance | undefined {
  return store.get("SELECT * FROM instances WHERE processId = ?", processId);
}

export function allInstances(store: Store): Instance[] {
  return store.all("SELECT * FROM instances ORDER BY name");
}

export function recordOf(store: Store, principal: string): AgentRecord | undefined {
  return store.get("SELECT * FROM principals WHERE id = ?", principal);
}

/** The two newest records of a name, newest first. Two are enough to see a tie. */
export function newestRecords(store: Store, name: string): AgentRecord[] {
  return store.all("SELECT * FROM principals WHERE name = ? ORDER BY createdAt DESC LIMIT 2", name);
}

/** The newest record of each name, oldest first. */
export function currentRecords(store: Store): AgentRecord[] {
  return store.all("SELECT *, max(createdAt) FROM principals GROUP BY name ORDER BY createdAt");
}

/** " Did you mean NAME?" if `typed` is close to a known name, and otherwise an empty string. */
export function nearestName(store: Store, typed: string): string {
  const rows = store.all<{ name: string }>("SELECT DISTINCT name FROM principals");
  const near = nearest(splitName(typed).name, rows.map(({ name }) => name));
  return near === undefined ? "" : ` Did you mean ${near}?`;
}

export function isKnown(store: Store, name: string): boolean {
  const trace = newestRecords(store, name)[0] ?? instanceOf(store, name) ?? lastStop(store, name);
  return trace !== undefined;
}

/** The plain name that `typed` means, with or without its tag; undefined if no agent ever had it. */
export function knownName(store: Store, typed: string): string | undefined {
  const { name, tag } = splitName(typed);
  const tagged = tag === undefined || newestRecords(store, name)[0]?.tag?.toLowerCase() === tag;
  return tagged && isKnown(store, name) ? name : undefined;
}

/**
 * The names whose newest record holds this session. Resuming by one of them keeps its principal.
 */
export function namesHolding(store: Store, sessionId: string): string[] {
  return store.all<AgentRecord>("SELECT * FROM principals WHERE sessionId = ?", storedId(sessionId))
    .filter(({ id, name }) => newestRecords(store, name)[0].id === id).map(({ name }) => name);
}

export function needName(store: Store, typed: string): string {
  const name = knownName(store, typed);
  if (name !== undefined) return name;
  const suggestion = nearestName(store, typed);
  throw refuse(
    "unknown-agent",
    `No agent is named ${typed}.${suggestion} See \`hcom list\` and \`hcom list --stopped\`.`,
  );
}

/**
 * The record of the agent that has this name now. The name's newest record must agree with its
 * running row, or else with its latest stop, so that deleting a record cannot make an older one
 * look current.
 */
export function currentRecord(store: Store, name: string): AgentRecord {
  const [newest, older] = newestRecords(store, name);
  const live = instanceOf(store, name);
  const claimed = (live ?? lastStop(store, name))?.principal;
  const doubt = (reason: Reason, what: string): Error =>
    refuse(
      reason,
      `${what}, so its principal cannot be kept. \`hcom resume ${name} --fresh-principal\` resumes under a new one.`,
    );
  if (claimed === undefined) {
    throw doubt("principal-missing", `No record says which lifecycle of ${name} stopped last`);
  }
  if (!isUuidV4(claimed) || (newest && !isUuidV4(newest.id))) {
    throw doubt("principal-corrupt", `A record of ${name} is corrupt`);
  }
  const agent = recordOf(store, claimed);
  if (!agent) throw doubt("principal-missing", `The record of ${name} is missing`);
  if (!live && older && newest.createdAt === older.createdAt) {
    throw doubt("principal-tied", `Two lifecycles of ${name} are tied for the newest`);
  }
  const rival = store.get(
    "SELECT 1 FROM instances WHERE principal = ? AND name != ?",
    claimed,
    name,
  );
  if (agent.name !== name || (!live && newest.id !== claimed) || rival) {
    throw doubt("principal-disagrees", `The records of ${name} disagree`);
  }
  return agent;
}
