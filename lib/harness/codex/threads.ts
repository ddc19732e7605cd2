/** The calls on threads and goals that a reset makes. */
import { asList, asObject, asText, type JsonObject, sameJson } from "../../system/json.ts";
import { lastRecord } from "../../system/last_record.ts";
import { type RpcClient, RpcError } from "../../system/rpc_client.ts";
import type { Goal } from "../server.ts";
import { isSettingsRecord, settingsIn } from "./rollout.ts";

/** The refusals of a release that has no goals, or has them turned off. */
const HAS_NO_GOALS = /unknown variant|method not found|feature is disabled/i;

export interface RunningTurn {
  id: string | undefined;
  /** True only where the rollout proves that the goal started it. */
  automatic: boolean;
}

/** The calls that a goal transfer makes. */
export interface GoalHost {
  goal(threadId: string): Promise<Goal | null>;
  setGoal(
    threadId: string,
    goal: Partial<Goal>,
  ): Promise<void>;
  clearGoal(threadId: string): Promise<void>;
  runningTurn(threadId: string): Promise<RunningTurn | undefined>;
  interrupt(threadId: string, turnId: string): Promise<void>;
}

export class Threads implements GoalHost {
  readonly client: RpcClient;

  constructor(client: RpcClient) {
    this.client = client;
  }

  async read(threadId: string): Promise<JsonObject & { state: unknown }> {
    const thread = asObject((await this.client.call("thread/read", { threadId })).thread);
    if (thread.id !== threadId) throw new Error("thread/read named another thread");
    return { ...thread, state: asObject(thread.status).type };
  }

  async loaded(): Promise<unknown[]> {
    return asList((await this.client.call("thread/loaded/list", {})).data);
  }

  async goal(threadId: string): Promise<Goal | null> {
    const { goal } = await this.client.call("thread/goal/get", { threadId }).catch((error) =>
      error instanceof RpcError && HAS_NO_GOALS.test(error.message)
        ? { goal: null }
        : Promise.reject(error)
    );
    if (goal === null) return null;
    const { objective, status, tokenBudget = null, tokensUsed, timeUsedSeconds, createdAt } =
      asObject(goal);
    const whole = typeof objective === "string" && typeof status === "string" &&
      [tokenBudget ?? 0, tokensUsed, timeUsedSeconds, createdAt].every((count) =>
        Number.isSafeInteger(count) && (count as number) >= 0
      );
    if (!whole) throw new Error("thread/goal/get gave a malformed goal");
    return { objective, status, tokenBudget, tokensUsed, timeUsedSeconds, createdAt } as Goal;
  }

  /**
   * No `origin` is sent. The origin "user" would tell the model that the user has just set the
   * goal, which would give it new authority.
   */
  async setGoal(
    threadId: string,
    goal: Partial<Goal>,
  ): Promise<void> {
    await this.client.call("thread/goal/set", { threadId, ...goal });
  }

  async clearGoal(threadId: string): Promise<void> {
    await this.client.call("thread/goal/clear", { threadId });
  }

  async runningTurn(threadId: string): Promise<RunningTurn | undefined> {
    const { state, path } = await this.read(threadId);
    if (state !== "active") return undefined;
    const { data } = await this.client.call("thread/turns/list", {
      threadId,
      limit: 1,
      sortDirection: "desc",
      itemsView: "notLoaded",
    });
    const turn = asObject(asList(data)[0]);
    const id = turn.status === "inProgress" ? asText(turn.id) : undefined;
    // No call says who started a turn; its first record does.
    const started = asObject(
      lastRecord(asText(path) ?? "", ({ payload }) => asObject(payload).type === "task_started")
        ?.payload,
    );
    return {
      id,
      automatic: id !== undefined && started.turn_id === id &&
        asObject(started.turn_attribution).turn_trigger === "goal",
    };
  }

  /**
   * Codex refuses to interrupt a turn that has just ended. That is ignored, as the caller looks
   * again.
   */
  async interrupt(threadId: string, turnId: string): Promise<void> {
    await this.client.call("turn/interrupt", { threadId, turnId }).catch((error) => {
      if (!(error instanceof RpcError)) throw error;
    });
  }

  /** Whether a loaded thread runs in `cwd` with full access and never asks. It changes nothing. */
  async isUnattended(threadId: string, cwd: string): Promise<boolean> {
    const { state, path } = await this.read(threadId);
    if (state !== "active" && state !== "idle") return false;
    // With an active goal, `thread/resume` would start a turn, so the rollout is read instead.
    if (state === "idle" && (await this.goal(threadId))?.status === "active") {
      const saved = settingsIn(lastRecord(asText(path) ?? "", isSettingsRecord) ?? {});
      return saved.cwd === cwd && saved.approval_policy === "never" &&
        sameJson(saved.permission_profile, { type: "disabled" });
    }
    const live = await this.client.call("thread/resume", { threadId, excludeTurns: true });
    return live.cwd === cwd && live.approvalPolicy === "never" &&
      sameJson(live.sandbox, { type: "dangerFullAccess" });
  }
}
