/** Who is running this command: the person, or an agent. */
import { findCaller } from "../harness/caller.ts";
import { harnessNamed, supports } from "../harness/registry.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { needName, newestRecords, recordOf } from "./lookup.ts";
import type { AgentRecord, Instance } from "./model.ts";
import { PERSON } from "./names.ts";

export interface Identity {
  name: string;
  /** Empty for the person, and null for a harness that hcom does not track. */
  principal: string | null;
  /** False for a script that joined: it has a principal, but still acts for the person. */
  isAgent: boolean;
}

export const THE_PERSON: Identity = { name: PERSON, principal: "", isAgent: false };

function identityOf({ name, id, tool }: AgentRecord): Identity {
  return { name, principal: id, isAgent: tool !== "shell" };
}

/** The row of the nearest ancestor that is an agent's process or its server. */
function nearestAncestor(rows: Instance[], ancestors: readonly ProcessId[]): Instance | undefined {
  for (const ancestor of ancestors) {
    const row = rows.find(({ process, server }) =>
      sameProcess(process, ancestor) || sameProcess(server, ancestor)
    );
    if (row) return row;
  }
}

/**
 * Identifies the caller. Any sign of an agent counts, since an agent that was taken for the person
 * would get the person's authority.
 */
export function whoCalls(store: Store, env: Env): Identity {
  const { tool, sessionId, ancestors } = findCaller(env);
  const isAgent = tool !== "shell" || Boolean(env.HCOM_PRINCIPAL_ID || env.HCOM_PROCESS_ID);
  const rows = store.all<Instance & { tool: string }>(
    "SELECT instances.*, tool FROM instances JOIN principals ON principals.id = principal",
  ).filter((row) => !isAgent || row.tool !== "shell");
  // One server can hold the sessions of several agents that joined, so its process identifies none
  // of them.
  const own = rows.filter((row) => row.mode !== "joined" || !supports(row.tool, "server"));
  const bySession = rows.find((row) => row.sessionId === sessionId);
  const row = bySession ?? nearestAncestor(own, ancestors);
  const agent = recordOf(store, row?.principal ?? env.HCOM_PRINCIPAL_ID ?? "");
  if (agent) return { ...identityOf(agent), ...(isAgent && { isAgent }) };
  if (!isAgent) return THE_PERSON;
  return { name: `untracked ${harnessNamed(tool)?.name ?? "agent"}`, principal: null, isAgent };
}

/** The person may act under any name, and an agent only under its own. */
export function actingAs(store: Store, env: Env, typed: string | undefined): Identity {
  const caller = whoCalls(store, env);
  if (typed === undefined || (typed === PERSON && !caller.isAgent)) return caller;
  const named = identityOf(newestRecords(store, needName(store, typed))[0]);
  if (!caller.isAgent) return named;
  if (named.principal === caller.principal) return caller;
  throw refuse(
    "person-only",
    `This is ${caller.name}'s command, and an agent acts only as itself. Leave out --name.`,
  );
}
