/** Agents as `hcom list` shows them. Nothing here writes. */
import { isSaved } from "../harness/registry.ts";
import type { Env } from "../system/environment.ts";
import { Store } from "../system/store.ts";
import { observe, type Observed } from "./liveness.ts";
import { allInstances, currentRecords, instanceOf, newestRecords, recordOf } from "./lookup.ts";
import { type AgentRecord, type Instance, wasCutOff } from "./model.ts";
import { displayName } from "./names.ts";
import { resetState } from "./resetting.ts";
import { total, unreadOf } from "./unread.ts";

/**
 * One agent. `session_id` is empty until its harness has reported one. `status` is `unknown` where
 * its processes cannot be seen, as from inside a sandbox.
 */
export type Agent = {
  name: string;
  base_name: string;
  tag: string | null;
  tool: string | null;
  status: "active" | "launching" | "inactive" | "unknown";
  principal: string;
  process_id: string | null;
  pid: number | null;
  session_id: string;
  transcript_path: string | null;
  directory: string | null;
  created_at: string | null;
  resumable: boolean;
  /** `unknown` unless its harness is reporting to a launcher that runs. Null if it is not running. */
  activity: "working" | "idle" | "waiting" | "unknown" | null;
  activity_since: string | null;
  /** The tool or the dialog that needs a person. */
  waiting_for: string | null;
  model: string | null;
  effort: string | null;
  permissions: string | null;
  pane: string | null;
  context: { tokens: number | null; window: number | null };
  /** No person has stopped or quit it, so `hcom restore` brings it back if it is not running. */
  should_run: boolean;
  /** It ended in the middle of a turn, and has had none since. */
  cut_off: boolean;
  /** A reset that is under way, or that needs `hcom reset` to finish or abandon it. */
  reset: "running" | "stuck" | null;
  /** The mark of `--reset-at`, and the reason if that has been turned off. */
  reset_at: string | null;
  reset_off: string | null;
  /** It has the tools of `--team`, and takes other agents' mail. */
  team: boolean;
  /** The messages that it has not got yet, and those of them that only the person can let through. */
  unread_count: number;
  held_count: number;
  paused_count: number;
};

/** A principal that is on record, but that no running agent provably has. */
export type Unresolved = {
  name: string | null;
  principal: string;
  session_id: null;
  status: "unresolved";
  reason: "stopped" | "disagreement" | "missing_binding";
  claiming_instances?: string[];
};

function statusOf({ row, liveness }: Observed): Agent["status"] {
  if (liveness === "unknown") return "unknown";
  return row.state === "running" ? "active" : "launching";
}

function view(
  store: Store,
  name: string,
  principal: string,
  agent?: AgentRecord,
  live?: Observed,
): Agent {
  const unread = unreadOf(store, principal);
  const reset = resetState(store, principal, live?.row);
  const file = agent?.sessionFile;
  const activity = live?.liveness === "live" ? live.row.activity : null;
  const pane = live && live.row.mode !== "ask" ? agent?.pane : null;
  return {
    name,
    base_name: name,
    tag: agent?.tag ?? null,
    tool: agent?.tool ?? null,
    status: live ? statusOf(live) : "inactive",
    principal,
    process_id: live?.row.processId ?? null,
    pid: live?.pid ?? null,
    session_id: live?.row.sessionId ?? agent?.sessionId ?? "",
    transcript_path: file ?? null,
    directory: agent?.directory ?? null,
    created_at: agent ? new Date(agent.createdAt).toISOString() : null,
    resumable: !!agent &&
      (isSaved(agent.tool, file) || isSaved(agent.tool, agent.basis?.location)),
    activity: live ? activity?.state ?? "unknown" : null,
    activity_since: activity ? new Date(activity.since).toISOString() : null,
    waiting_for: activity?.waitingFor ?? null,
    model: agent?.settings?.model ?? null,
    effort: agent?.settings?.effort ?? null,
    permissions: agent?.settings?.permissions ?? null,
    pane: pane?.id || null,
    context: agent?.context ?? { tokens: null, window: null },
    should_run: agent?.shouldRun === 1,
    // The row of a crashed agent stays until a command that writes finds it.
    cut_off: agent?.cutOff === 1 ||
      (!live && agent?.shouldRun === 1 && wasCutOff(instanceOf(store, name)?.activity ?? null)),
    reset: reset === "orphaned" ? "running" : reset ?? null,
    reset_at: agent?.resetAt ?? null,
    reset_off: agent?.resetOff ?? null,
    team: agent?.team === 1,
    unread_count: total(unread),
    held_count: unread.held ?? 0,
    paused_count: unread.paused ?? 0,
  };
}

/** The rows whose agent is not proved to have exited. */
function stillThere(rows: Instance[]): Observed[] {
  return observe(rows).filter(({ liveness }) => liveness !== "ending" && liveness !== "gone");
}

function liveView(store: Store, live: Observed): Agent {
  const { name, principal } = live.row;
  return view(store, name, principal, recordOf(store, principal), live);
}

export function withTag(agent: Agent): Agent {
  return { ...agent, name: displayName(agent) };
}

export function runningAgents(store: Store): Agent[] {
  return stillThere(allInstances(store)).map((live) => liveView(store, live));
}

/** The newest lifecycle of each name that is not running, newest first. */
export function stoppedAgents(store: Store): Agent[] {
  const running = new Set(stillThere(allInstances(store)).map(({ row }) => row.name));
  return currentRecords(store).reverse()
    .filter(({ name }) => !running.has(name))
    .map((agent) => view(store, agent.name, agent.id, agent));
}

export function agentNamed(store: Store, name: string): Agent | undefined {
  const row = instanceOf(store, name);
  const [live] = stillThere(row ? [row] : []);
  if (live) return liveView(store, live);
  const [agent] = newestRecords(store, name);
  return agent && view(store, name, agent.id, agent);
}

/** Looks up exactly this principal. It never falls back to a name, or to the newest agent. */
export function principalIn(store: Store, typed: string): Agent | Unresolved | undefined {
  const principal = typed.toLowerCase();
  const agent = recordOf(store, principal);
  const claims = stillThere(
    store.all<Instance>("SELECT * FROM instances WHERE principal = ?", principal),
  );
  const unresolved = {
    name: agent?.name ?? null,
    principal,
    session_id: null,
    status: "unresolved",
  } as const;
  if (claims.length === 0) return agent && { ...unresolved, reason: "stopped" };
  if (claims.length === 1 && claims[0].row.name === agent?.name) {
    return liveView(store, claims[0]);
  }
  return {
    ...unresolved,
    reason: agent ? "disagreement" : "missing_binding",
    claiming_instances: claims.map(({ row }) => row.name),
  };
}

/**
 * The tracked agent that has this principal, an `unresolved` record if it has stopped or the records
 * disagree, or undefined if the principal is unknown.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { lookUpPrincipal } from "@baton/baton";
 *
 * assert.equal(lookUpPrincipal(crypto.randomUUID()), undefined);
 * ```
 */
export function lookUpPrincipal(
  principal: string,
  env: Env = Deno.env.toObject(),
): Agent | Unresolved | undefined {
  using store = new Store(env);
  return principalIn(store, principal);
}
