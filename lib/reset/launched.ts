/** `hcom reset`: schedules, finishes or abandons the reset of an agent that hcom launched. */
import { record } from "../agent/events.ts";
import { observe } from "../agent/liveness.ts";
import { instanceByProcess, instanceOf } from "../agent/lookup.ts";
import type { AgentRecord, Instance } from "../agent/model.ts";
import { bindLaunched } from "../foreman/binding.ts";
import { bindingOf, Ledger } from "../foreman/ledger.ts";
import type { Reset, Stow } from "../foreman/model.ts";
import { assertAtRest } from "../foreman/supervision.ts";
import { isSaved, partOf } from "../harness/registry.ts";
import { type Env, withChanges } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { ownIdentity, sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { assertSettled, begin, prepareLaunched } from "./begin.ts";
import { giveGoalBack } from "./goal.ts";
import { checkedNote, saveHandoff } from "./handoff.ts";
import { finalize } from "./recovery.ts";
import { isIntact } from "./standing.ts";
import { startDeliverer } from "./startup.ts";
import { hasWorker } from "./workers.ts";

interface ScheduleOptions {
  env: Env;
  /** Without one, the agent is asked for its handoff. */
  note?: { text: string; author: NonNullable<Stow["handoff"]>["author"] };
  isAtMark?: boolean;
}

const FIRST_REPORT_MS = 5000;

export function ledgerOf(store: Store, { id }: AgentRecord): Ledger | undefined {
  const binding = bindingOf(store, id);
  return binding && new Ledger(store, binding.id);
}

/** The agent's reset that is under way, or that has ended with its context or its goal gone. */
export function openReset(ledger: Ledger | undefined): Reset | undefined {
  const last = ledger?.all("reset", 1)[0];
  if (!ledger || !last) return undefined;
  const reset = finalize(ledger, last.id);
  if (["delivered", "reconciled", "abandoned"].includes(reset.status)) return undefined;
  return hasWorker(reset) || !isIntact(reset) ? reset : undefined;
}

/**
 * Returns the agent's row. Refuses unless a launcher is watching its UI and can carry out a reset.
 */
async function watchedRow(
  store: Store,
  agent: AgentRecord,
  env: Env,
): Promise<Instance & { process: ProcessId }> {
  const { name, tool, pane, variables, directory: cwd, options } = agent;
  const row = instanceOf(store, name);
  if (row?.mode === "joined") {
    throw refuse(
      "not-watched",
      `${name} was not launched by hcom. Reset it from inside: see \`foreman reset --help\`.`,
    );
  }
  if (row?.mode !== "tui" || !row.process) {
    throw refuse("not-watched", `${name}'s UI is not running. Run \`hcom resume ${name}\`.`);
  }
  const silence = (await partOf(tool, "live")).whySilent?.({
    env: withChanges(env, variables),
    cwd,
  }, options);
  if (silence) {
    throw refuse(
      "hook_not_installed",
      `Nothing would verify the continuation, as ${silence}. Turn hooks on, then run \`hcom stop ${name} && hcom resume ${name}\`.`,
    );
  }
  // A UI shows its box a moment before its first report.
  const ready = await store.until(() => {
    const now = instanceByProcess(store, row.processId);
    return now?.isReady ? now : undefined;
  }, { within: FIRST_REPORT_MS });
  if (!ready || observe([row])[0].liveness !== "live") {
    throw refuse(
      "not-watched",
      `Nothing reports what ${name} is doing. Run \`hcom stop ${name} && hcom resume ${name}\`.`,
    );
  }
  if (!pane && !(await partOf(tool, "inbox")).isKeyless) {
    throw refuse(
      "pane_required",
      `${tool} is cleared by keys, so it needs a pane. Run \`hcom stop ${name} && hcom resume ${name} --terminal tmux\`.`,
    );
  }
  return { ...ready, process: row.process };
}

/**
 * Schedules a reset, and returns once a deliverer has claimed it. A refusal leaves the context
 * intact.
 */
export async function scheduleLaunched(
  store: Store,
  agent: AgentRecord,
  { env, note, isAtMark }: ScheduleOptions,
): Promise<[Ledger, Reset]> {
  const { id: principal, name, tool, sessionFile: location } = agent;
  const row = await watchedRow(store, agent, env);
  if (note) checkedNote(note.text);
  if (!isSaved(tool, location) && row.activity?.state !== "working") {
    throw refuse(
      "reset_cannot_finish",
      `${name}'s conversation is empty, so there is nothing to reset. Use \`hcom ask ${name} PROMPT\`.`,
    );
  }
  const ledger = store.transaction(() => {
    // A new binding would end a reset that is under way.
    const earlier = ledgerOf(store, agent);
    if (earlier) assertSettled(earlier);
    return bindLaunched(store, agent, row);
  });
  let number = ledger.all("reset").length + 1;
  while (ledger.find("stow", `h${number}`) ?? ledger.find("reset", `h${number}`)) number++;
  const id = `h${number}`;
  const origin = ledger.binding;
  assertAtRest(ledger, id);
  const host_goal = await prepareLaunched(ledger, row, false);
  const plan = {
    id,
    origin,
    agent: row.process,
    host_goal,
    via: "launcher" as const,
    ...(isAtMark && { at_mark: true as const }),
  };
  const reset = await begin(ledger, plan, env, () => {
    if (note) {
      saveHandoff(ledger, id, note.text, {
        author: note.author,
        session: origin.session,
        location,
      });
    }
    if (!isAtMark) record(store, { name, principal }, "reset", "scheduled", { handoff: id });
  });
  return [ledger, reset];
}

/**
 * Takes up a stuck reset where it stopped, even if the agent has been resumed in a new process
 * since. The gate still admits the continuation only once.
 */
export async function finishLaunched(
  ledger: Ledger,
  agent: AgentRecord,
  stuck: Reset,
  env: Env,
): Promise<Reset> {
  const { process } = await watchedRow(ledger.store, agent, env);
  if (!stuck.via) {
    throw refuse(
      "reset_unsettled",
      `That reset was scheduled by foreman. Follow \`foreman reset-status --foreman ${ledger.id}\`.`,
    );
  }
  {
    using _lock = await ledger.lock();
    ledger.update("reset", stuck.id, (now) => {
      if (hasWorker(now)) {
        throw refuse(
          "startup_claim_pending",
          "This reset has just been taken up. See `hcom list`.",
        );
      }
      // If the agent has a new process, the deliverer must pin its foreground afresh.
      const pins = sameProcess(now.agent, process) ? {} : { agent: process, foreground: null };
      const origin = { ...now.origin, pane: agent.pane };
      return {
        status: "scheduled",
        scheduler: ownIdentity(),
        process: null,
        error: null,
        retried: true,
        origin,
        ...pins,
      };
    });
  }
  return await startDeliverer(ledger, stuck.id, env);
}

/**
 * Gives up an open reset. The handoff is kept, and the goal goes to the agent's current session.
 */
export async function abandonLaunched(
  ledger: Ledger,
  agent: AgentRecord,
  open: Reset,
): Promise<void> {
  using _lock = await ledger.lock();
  const reset = ledger.update("reset", open.id, (now) => {
    if (hasWorker(now) && now.stage !== "waiting") {
      throw refuse(
        "process_still_alive",
        `The context is being cleared just now. Follow it with \`hcom reset ${agent.name}\`.`,
      );
    }
    return { status: "abandoned" };
  });
  record(ledger.store, { name: agent.name, principal: agent.id }, "reset", "abandoned", {
    handoff: reset.id,
  });
  if (instanceOf(ledger.store, agent.name)) await giveGoalBack(ledger, reset);
}
