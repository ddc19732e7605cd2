/**
 * Moves a Codex goal from the old thread (the source) to the new one (the target), so that at most
 * one thread works on it at any time. Each change is saved in a receipt before it is made, and each
 * retry reads before it acts. Codex has no compare-and-clear, so the move is not atomic against an
 * unrelated client, which can still edit a goal between the last read and the clear.
 */
import { sameJson } from "../../system/json.ts";
import { refuse } from "../../system/refusal.ts";
import { until } from "../../system/wait.ts";
import {
  type Goal,
  type Receipt,
  remainingBudget,
  type ServerAddress,
  type Transfer,
} from "../server.ts";
import type { GoalHost } from "./threads.ts";

const POLL_MS = 50;

/**
 * The first receipt, made when a reset is scheduled. `earlier` holds this foreman's past receipts,
 * oldest first.
 */
export function prepare(
  server: ServerAddress | null,
  thread: string,
  goal: Goal | null,
  earlier: readonly Receipt[],
): Receipt {
  if (goal?.status === "complete") {
    throw refuse(
      "goal_complete",
      "The thread's goal is complete. Clear it with /goal clear, then reset.",
    );
  }
  const prior = earlier.findLast((receipt) =>
    receipt.phase === "verified" && receipt.target_thread === thread &&
    receipt.target_created_at === goal?.createdAt &&
    receipt.source_goal?.objective === goal?.objective
  );
  return {
    schema_version: 2,
    phase: "prepared",
    server,
    source_thread: thread,
    source_goal: goal,
    resume_status: goal?.status ?? null,
    retiring_turn: null,
    target_thread: null,
    target_created_at: null,
    carried_tokens: (prior?.carried_tokens ?? 0) + (goal?.tokensUsed ?? 0),
    carried_seconds: (prior?.carried_seconds ?? 0) + (goal?.timeUsedSeconds ?? 0),
  };
}

/**
 * The fields of the receipt that a newer read of the source goal changes. Refuses if the goal has
 * changed in any way but by being worked on.
 */
export function refreshed(receipt: Receipt, now: Goal | null): Partial<Receipt> {
  const { source_goal: then, resume_status, retiring_turn, carried_tokens, carried_seconds } =
    receipt;
  if (then === null && now === null) return {};
  const expected = [resume_status];
  // Two changes of status are not the user's: our interrupt can pause the goal, and its last turn
  // can use up its budget.
  if (retiring_turn !== null) expected.push("paused");
  const isSpent = now !== null && now.tokensUsed >= (now.tokenBudget ?? Infinity);
  if (resume_status === "active" && isSpent) expected.push("budgetLimited");
  const identity = (goal: Goal): unknown[] => [goal.objective, goal.createdAt, goal.tokenBudget];
  if (!then || !now || !sameJson(identity(now), identity(then)) || !expected.includes(now.status)) {
    throw refuse(
      "source_goal_changed",
      "The goal was changed after the reset was scheduled, and is left as it is.",
    );
  }
  const tokens = now.tokensUsed - then.tokensUsed;
  const seconds = now.timeUsedSeconds - then.timeUsedSeconds;
  if (tokens < 0 || seconds < 0) {
    throw refuse(
      "source_usage_changed",
      "The goal's usage went down, so its remaining budget cannot be trusted.",
    );
  }
  return {
    source_goal: now,
    carried_tokens: carried_tokens + tokens,
    carried_seconds: carried_seconds + seconds,
  };
}

/**
 * The goal to set on the target. A goal whose budget is spent has none, because Codex rejects a
 * budget of zero and any other would grant new tokens.
 */
function successorOf(
  receipt: Receipt,
): Pick<Goal, "objective" | "status" | "tokenBudget"> | undefined {
  const { source_goal: goal, resume_status: status } = receipt;
  const tokenBudget = remainingBudget(receipt);
  return goal && status && tokenBudget !== 0
    ? { objective: goal.objective, status, tokenBudget }
    : undefined;
}

export class GoalTransfer implements Transfer {
  #host: GoalHost;
  #receipt: Receipt;
  #journal: (receipt: Receipt) => void;

  /** `journal` must make the receipt durable, or throw. */
  constructor(host: GoalHost, receipt: Receipt, journal: (receipt: Receipt) => void) {
    this.#host = host;
    this.#receipt = receipt;
    this.#journal = journal;
  }

  /**
   * Takes the goal off the source, which ends in the phase `retired`. A turn that a person started
   * gets `waitMs` to end by itself.
   */
  async retire(waitMs: number): Promise<void> {
    const { source_thread: source, target_thread: target } = this.#receipt;
    if (target !== null && this.#receipt.source_goal) {
      await this.#assertNoGoal(target, "target_goal_changed");
    }
    if (this.#at("prepared")) this.#save({ ...await this.#refresh(), phase: "quiescing" });
    if (this.#at("quiescing")) {
      await this.#whenQuiet(waitMs, () => true);
      this.#save({ ...await this.#refresh(), phase: "retiring" });
    }
    if (this.#at("retiring")) await this.#whenQuiet(waitMs, () => this.#clear());
    // A turn that started just before the goal was cleared may still be working on it.
    await this.#whenQuiet(waitMs, () => true);
    await this.#assertNoGoal(source, "source_goal_changed");
    if (this.#at("retiring")) this.#save({ phase: "retired" });
  }

  /**
   * Gives the goal to the target, which ends in the phase `verified`. Call it only after the gate's
   * admission of the new thread has been saved.
   */
  async restore(): Promise<void> {
    const { source_thread: source, target_thread: target } = this.#receipt;
    const wanted = successorOf(this.#receipt);
    if (target === null || !this.#at("retired", "restoring", "restored")) {
      throw refuse("reconcile_refused", "The goal has not been retired for this session.");
    }
    await this.#assertNoGoal(source, "source_goal_changed");
    if (this.#at("retired")) {
      if (wanted) await this.#assertNoGoal(target, "target_goal_changed");
      this.#save({ phase: "restoring" });
    }
    if (this.#at("restoring")) {
      if (wanted && await this.#host.goal(target) === null) {
        await this.#host.setGoal(target, wanted);
      }
      const goal = wanted && await this.#host.goal(target);
      // Its status is not compared: the goal may have run on, and changed it.
      if (
        wanted && (goal?.objective !== wanted.objective || goal.tokenBudget !== wanted.tokenBudget)
      ) throw changed("target_goal_changed");
      this.#save({ phase: "restored", target_created_at: goal?.createdAt ?? null });
    }
    // From here on a missing goal was cleared by its user, and is not made again.
    const now = wanted && await this.#host.goal(target);
    if (
      now &&
      (now.createdAt !== this.#receipt.target_created_at || now.objective !== wanted.objective)
    ) throw changed("target_goal_changed");
    await this.#assertNoGoal(source, "source_goal_changed");
    this.#save({ phase: "verified" });
  }

  async pause(): Promise<void> {
    const { source_thread: source, resume_status } = this.#receipt;
    if (resume_status !== "active" || !this.#at("prepared", "quiescing")) return;
    // Setting `retiring_turn` marks the pause as ours, so that a later read does not take it for a
    // change by the user.
    this.#save({ ...await this.#refresh(), phase: "quiescing", retiring_turn: "" });
    await this.#host.setGoal(source, { status: "paused" });
  }

  async giveBack(thread: string): Promise<void> {
    const wanted = successorOf(this.#receipt);
    const now = await this.#host.goal(thread);
    if (!wanted || this.#at("prepared", "restored", "verified")) return;
    if (now === null && !(this.#at("quiescing") && thread === this.#receipt.source_thread)) {
      await this.#host.setGoal(thread, wanted);
    } else if (now?.status === "paused" && now.objective === wanted.objective) {
      await this.#host.setGoal(thread, { status: wanted.status });
    }
  }

  #at(...phases: Receipt["phase"][]): boolean {
    return phases.includes(this.#receipt.phase);
  }

  #save(changes: Partial<Receipt>): void {
    const next = { ...this.#receipt, ...changes };
    this.#journal(next);
    this.#receipt = next;
  }

  async #refresh(): Promise<Partial<Receipt>> {
    return refreshed(this.#receipt, await this.#host.goal(this.#receipt.source_thread));
  }

  async #assertNoGoal(
    thread: string,
    reason: "source_goal_changed" | "target_goal_changed",
  ): Promise<void> {
    if (await this.#host.goal(thread) !== null) throw changed(reason);
  }

  /**
   * Calls `act` whenever no turn is running on the source, until it returns true. Only a turn that
   * the goal started is ever interrupted.
   */
  async #whenQuiet(within: number, act: () => boolean | Promise<boolean>): Promise<void> {
    const { source_thread: source, resume_status } = this.#receipt;
    const done = await until(async () => {
      const turn = await this.#host.runningTurn(source);
      if (!turn) return act();
      if (!turn.automatic || turn.id === undefined || resume_status !== "active") return false;
      // If the user has edited the goal, `refreshed` refuses, and the turn is left to run.
      const goal = await this.#host.goal(source);
      this.#save({
        ...(goal || this.#at("quiescing") ? refreshed(this.#receipt, goal) : {}),
        retiring_turn: turn.id,
      });
      await this.#host.interrupt(source, turn.id);
      return false;
    }, { within, every: POLL_MS });
    if (!done) {
      throw refuse(
        "source_not_quiet",
        "A turn is still running on the old thread. Let it end, then follow `foreman reset-status`.",
      );
    }
  }

  /**
   * Clears the source goal. Returns false, so that the caller tries again, if a turn started or the
   * goal changed after the receipt was saved.
   */
  async #clear(): Promise<boolean> {
    const source = this.#receipt.source_thread;
    const goal = await this.#host.goal(source);
    if (goal === null) return true;
    this.#save(refreshed(this.#receipt, goal));
    if (await this.#host.runningTurn(source) || !sameJson(await this.#host.goal(source), goal)) {
      return false;
    }
    await this.#host.clearGoal(source);
    return true;
  }
}

function changed(reason: "source_goal_changed" | "target_goal_changed"): Error {
  const thread = reason === "source_goal_changed" ? "old" : "new";
  return refuse(
    reason,
    `The ${thread} thread has a goal that this reset did not expect, and it is left as it is. Clear it, then try again.`,
  );
}
