/** `hcom restore`: resumes the agents that should be running, each where it was. */
import { resumeOrRelaunch } from "../agent/afresh.ts";
import { THE_PERSON } from "../agent/identity.ts";
import type { Intent } from "../agent/intent.ts";
import { clearCutOff } from "../agent/lifecycle.ts";
import { instanceOf, recordOf } from "../agent/lookup.ts";
import type { AgentRecord, Instance } from "../agent/model.ts";
import { sweep } from "../agent/sweep.ts";
import type { Shell } from "../agent/target.ts";
import { findHarness } from "../launch/prepare.ts";
import { prepareSend } from "../mail/send.ts";
import { messageOf, reasonOf, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { paneRuns } from "../terminal/tmux_queries.ts";
import { launchInWindow } from "./launch.ts";
import { type Readiness, readiness } from "./readiness.ts";

/** What became of one agent. With `--dry-run`, one that would come back is `restorable`. */
export type Restored = {
  name: string;
  principal: string;
  result: "restored" | "restorable" | "running" | "waiting" | "refused" | "skipped";
  /** It never had a turn, so it has a new session. */
  new_session: boolean;
  cut_off: boolean;
  continued: boolean;
  reason?: string;
  detail?: string;
};

interface RestoreOptions {
  isDryRun: boolean;
  continues: boolean;
}

/** How many agents start at once. More would only slow each other down. */
const AT_ONCE = Math.max(6, navigator.hardwareConcurrency);
const PATIENCE_MS = 60_000;
/** How long a harness may take to end once its terminal has gone. */
const HANG_UP_MS = 15_000;
const GO_ON =
  "Your last turn was cut off when your process ended. Check what it had already done, " +
  "as a command may have run in part, and then go on.";

type Outcome = Pick<Restored, "result" | "reason" | "detail">;

function outcomeOf(name: string, state: Readiness, result: Restored["result"]): Outcome {
  if (state === "ready") return { result };
  if (state === "ended") {
    throw refuse(
      "launch-failed",
      `${name} ended as it started. See why with \`hcom resume ${name}\`.`,
    );
  }
  const what = state === "dialog" ? "A dialog is open" : "It has started, but has not reported";
  return {
    result: "waiting",
    reason: "not-ready",
    detail: `${what}. Run \`hcom attach ${name}\`.`,
  };
}

/** The row of a process that has this agent now, or is about to. */
function rowOf(store: Store, { id, name }: AgentRecord): Instance | undefined {
  sweep(store);
  const row = instanceOf(store, name);
  return row?.principal === id && row.mode === "tui" ? row : undefined;
}

/** As {@link rowOf}, but an agent whose pane has closed is about to end, and is waited for. */
async function lastingRowOf(store: Store, agent: AgentRecord): Promise<Instance | undefined> {
  const row = rowOf(store, agent);
  const pane = recordOf(store, agent.id)?.pane;
  if (row?.state !== "running" || pane?.terminal !== "tmux" || await paneRuns(pane)) return row;
  await store.until(() => rowOf(store, agent)?.processId !== row.processId, { within: HANG_UP_MS });
  return rowOf(store, agent);
}

/** Waits for a launch that another command has begun. Undefined if that launch ends. */
async function awaitOther(store: Store, row: Instance): Promise<Outcome | undefined> {
  // A launcher of the previous release may still be running, and it never reports that it is ready.
  if (row.state === "running" && row.activity === null) return { result: "running" };
  const state = await readiness(
    store,
    row,
    () => recordOf(store, row.principal)?.pane,
    PATIENCE_MS,
  );
  return state === "ended" ? undefined : outcomeOf(row.name, state, "running");
}

async function start(
  store: Store,
  { name, pane, seat }: AgentRecord,
  intent: Intent,
): Promise<Outcome> {
  const at = pane?.terminal === "tmux" && seat ? { socket: pane.socket, seat } : undefined;
  const [, state] = await launchInWindow(store, intent, { at, patienceMs: PATIENCE_MS });
  return outcomeOf(name, state, "restored");
}

/**
 * Tells an agent that was cut off to go on. The mark is cleared and the message stored in one
 * transaction, so the agent is told once even if this process dies or another restore runs.
 */
async function tellToGoOn(
  store: Store,
  { id, name }: AgentRecord,
  { env }: Shell,
): Promise<boolean> {
  const storeIt = await prepareSend(store, THE_PERSON, { to: [name], text: GO_ON }, env);
  return store.transaction(() => {
    if (!clearCutOff(store, id)) return false;
    return Boolean(storeIt());
  });
}

async function bringBack(
  store: Store,
  agent: AgentRecord,
  shell: Shell,
  isDryRun: boolean,
): Promise<Outcome & { isNew?: boolean }> {
  let row = await lastingRowOf(store, agent);
  // Another restore, or the person, may take the name at any moment, and that launch may die too.
  while (true) {
    if (row) {
      if (isDryRun) return { result: "running" };
      const theirs = await awaitOther(store, row);
      if (theirs) return theirs;
    }
    if (!recordOf(store, agent.id)?.shouldRun) {
      return {
        result: "skipped",
        detail: `A person stopped it. Run \`hcom resume ${agent.name}\`.`,
      };
    }
    try {
      const intent = await resumeOrRelaunch(store, agent.name, shell);
      const isNew = intent.claim.startsAfresh;
      if (!isDryRun) return { ...await start(store, agent, intent), isNew };
      findHarness(intent.harness, intent.place);
      return { result: "restorable", isNew };
    } catch (error) {
      row = rowOf(store, agent);
      if (!row || reasonOf(error) === "launch-failed") throw error;
    }
  }
}

async function restoreOne(
  store: Store,
  agent: AgentRecord,
  shell: Shell,
  options: RestoreOptions,
): Promise<Restored> {
  const { id: principal, name } = agent;
  const { isNew = false, ...outcome } = await bringBack(store, agent, shell, options.isDryRun)
    .catch((error) => ({
      result: "refused" as const,
      reason: reasonOf(error),
      detail: messageOf(error),
      isNew: false,
    }));
  // A launcher that was still ending when this restore began has only now recorded the cut.
  const cutOff = agent.cutOff || recordOf(store, principal)?.cutOff;
  const isUp = ["restored", "running", "waiting"].includes(outcome.result);
  const shouldGoOn = options.continues && !options.isDryRun && isUp && cutOff === 1;
  let continued = false;
  try {
    continued = shouldGoOn && await tellToGoOn(store, agent, shell);
  } catch (error) {
    outcome.detail = `It was not told to go on. ${messageOf(error)}`;
  }
  return { name, principal, ...outcome, new_session: isNew, cut_off: cutOff === 1, continued };
}

/** `report` gets each agent as soon as it is ready or refused. The result has them in the order given. */
export async function restore(
  store: Store,
  agents: readonly AgentRecord[],
  shell: Shell,
  options: RestoreOptions,
  report: (restored: Restored) => void,
): Promise<Restored[]> {
  // The workers share one iterator, so each agent is taken once.
  const queue = agents.entries();
  const results: Restored[] = [];
  await Promise.all(Array.from({ length: AT_ONCE }, async () => {
    for (const [at, agent] of queue) {
      results[at] = await restoreOne(store, agent, shell, options);
      report(results[at]);
    }
  }));
  return results;
}
