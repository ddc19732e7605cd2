/** Brings back an agent that never had a turn. Its harness has saved nothing, so it is launched again. */
import { partOf } from "../harness/registry.ts";
import { ownEndpoint } from "../settings/destination.ts";
import { withChanges } from "../system/environment.ts";
import type { Store } from "../system/store.ts";
import { changesAnything, folderFor, movedOptions } from "./amend.ts";
import { type Intent, trackedResume } from "./intent.ts";
import { currentRecord } from "./lookup.ts";
import type { AgentRecord } from "./model.ts";
import { type Shell, Unsaved } from "./target.ts";

/**
 * Whether the events prove that the agent never had a turn. An agent with a session must have been
 * seen idle, since a harness that reported nothing may have had turns in a file that has since
 * gone.
 */
function neverHadTurn(store: Store, { id, sessionId }: AgentRecord): boolean {
  const seen = store.all<{ kind: string }>(
    "SELECT DISTINCT coalesce(data ->> 'origin', action) AS kind FROM events WHERE principal = ?",
    id,
  ).map(({ kind }) => kind);
  return seen.includes("launched") && !seen.includes("working") && !seen.includes("turn-ended") &&
    (sessionId === null || seen.includes("idle"));
}

async function relaunch(
  agent: AgentRecord,
  { env, acceptEndpoint, amendment = {} }: Shell,
): Promise<Intent> {
  const { id, name, tool: harness, settings, endpoints: recorded } = agent;
  const cwd = folderFor(name, agent.directory, amendment);
  const place = { env: withChanges(env, agent.variables), cwd };
  const options = movedOptions(agent.options, agent.directory, cwd);
  for (const provider of acceptEndpoint ? [] : Object.keys(recorded ?? {})) {
    const saved = { provider };
    place.env = await ownEndpoint({ harness, saved, place, options, recorded, shell: env });
  }
  const endpoints = (await partOf(harness, "routing")).endpoints(place, options);
  const profile = { ...agent, directory: cwd, options, endpoints, basis: null };
  return {
    claim: { name, origin: "resumed", keep: id, profile, startsAfresh: true },
    harness,
    place,
    options: settings
      ? (await partOf(harness, "tui")).withSettings(options, settings, cwd)
      : options,
    facts: {},
  };
}

/** Resumes the agent under its principal. If it never had a turn, it is launched again instead. */
export async function resumeOrRelaunch(store: Store, name: string, shell: Shell): Promise<Intent> {
  try {
    return await trackedResume(store, name, shell, {});
  } catch (error) {
    const changesSettings = changesAnything({ ...shell.amendment, folder: undefined });
    if (!(error instanceof Unsaved) || changesSettings) throw error;
    const agent = currentRecord(store, name);
    if (!neverHadTurn(store, agent)) throw error;
    return await relaunch(agent, shell);
  }
}
