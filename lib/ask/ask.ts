/** `hcom ask` of a stopped agent: one response with no UI. Each step is recorded before it is taken. */
import type { Changed } from "../agent/amend.ts";
import { closeApproval, openApproval, pendingApprovals } from "../agent/approvals.ts";
import { applyChange, confirmSettings } from "../agent/changes.ts";
import { record } from "../agent/events.ts";
import { runFolder } from "../agent/folders.ts";
import { type Intent, trackedResume } from "../agent/intent.ts";
import {
  advance,
  markRunning,
  recordStop,
  reserve,
  rollBack,
  takeBack,
} from "../agent/lifecycle.ts";
import { otherAgents } from "../agent/liveness.ts";
import type { Instance } from "../agent/model.ts";
import type { Shell } from "../agent/target.ts";
import type { Evidence, TurnEvent } from "../harness/events.ts";
import { partOf } from "../harness/registry.ts";
import { writePrivate } from "../launch/files.ts";
import { agentEnvironment } from "../live/supervise.ts";
import { Mailbox } from "../mail/mailbox.ts";
import { recover } from "../mail/settle.ts";
import { withTeam } from "../mail/team.ts";
import { locateSession } from "../settings/read.ts";
import { remove } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import { ownIdentity } from "../system/process.ts";
import { messageOf, refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { decision } from "../turn/approvals.ts";
import { Connection, type Plan } from "../turn/connection.ts";
import { planOf, withNotice } from "../turn/plan.ts";
import type { RunRequest } from "../turn/request.ts";
import type { Abort } from "../turn/verdict.ts";

export type Question = Pick<RunRequest, "prompt" | "timeoutSeconds" | "inactivitySeconds">;

export class Ask {
  readonly instance: Instance;
  #store: Store;
  #plan: Plan;
  #intent: Intent;
  #turn: Connection | undefined;
  #spawned = false;
  #wasPrompted = false;
  #cause: string | undefined;
  #over = new AbortController();

  private constructor(store: Store, instance: Instance, plan: Plan, intent: Intent) {
    this.#intent = intent;
    this.#store = store;
    this.instance = instance;
    this.#plan = plan;
  }

  /** Takes the name and its session, or refuses. Nothing is started yet. */
  static async reserve(store: Store, name: string, question: Question, shell: Shell): Promise<Ask> {
    const intent = await trackedResume(store, name, shell, { effort: true, provider: true });
    const { claim, harness, place, saved } = intent;
    // `basis` is the session that the agent's conversation starts from. If that is the agent's own
    // session, the agent is moving by a fork. Otherwise its conversation has had no turn yet.
    const { basis, sessionId } = claim.profile;
    const forkAs = basis?.id === sessionId ? newId() : undefined;
    if (saved.model === null || (basis && !forkAs)) {
      throw refuse(
        "not-resumable",
        `${name}'s conversation has had no turn yet. Give it one with \`hcom resume ${name}\`.`,
      );
    }
    const headless = await partOf(harness, "headless");
    const instance = reserve(store, { ...claim, mode: "ask", launcher: ownIdentity() });
    try {
      // A harness with a queue would run the mail that a killed UI has left there.
      await recover(new Mailbox(store, instance.principal), place);
      const { options, files, env: forTeam } = await withTeam(store, instance, intent);
      const ownAccess = claim.profile.ownPermissions;
      const restore = ownAccess && ownAccess.access !== saved.access
        ? { ...saved, ...ownAccess }
        : undefined;
      const script = headless.verified({ saved, restore, place, options, forkAs });
      writePrivate(files);
      const own = {
        ...place,
        env: { ...agentEnvironment(place.env, store, instance), ...forTeam },
      };
      const plan = planOf({ harness, ...question }, script, own, true, forkAs ?? saved.id);
      return new Ask(store, instance, withNotice(plan, saved), intent);
    } catch (error) {
      rollBack(store, instance);
      throw error;
    }
  }

  get changed(): Changed[] {
    return this.#intent.changed ?? [];
  }

  async *events(): AsyncGenerator<TurnEvent> {
    this.#turn = this.#start();
    for await (const event of this.#turn.events) {
      this.#observe(event);
      if (event.kind === "identity" && this.instance.sessionId === null) {
        await this.#bind(event.sessionId);
      }
      yield event;
    }
  }

  /** After a move by fork, makes the new session the agent's own. */
  async #bind(id: string): Promise<void> {
    const { harness, place } = this.#intent;
    const session = await locateSession(harness, id, place).catch(() => ({ id, location: null }));
    applyChange(this.#store, this.instance.processId, { session });
  }

  abort(abort: Abort): void {
    this.#turn?.abort(abort);
  }

  #start(): Connection {
    const { instance } = this;
    advance(this.#store, instance, {
      state: "spawning",
      activity: { state: "working", since: Date.now() },
    });
    const turn = new Connection(this.#plan, {
      owner: instance.processId,
      others: () => otherAgents(this.#store, instance.processId),
      started: (process) => {
        this.#spawned = true;
        markRunning(this.#store, instance, process ?? null, this.#intent.facts);
      },
      prompt: (state) => {
        this.#wasPrompted ||= state !== "not-submitted";
        this.#notePrompt(state);
      },
    });
    this.#relay(turn).catch((error) =>
      turn.abort({ reason: "approval-channel-lost", message: messageOf(error) })
    );
    return turn;
  }

  #observe(event: TurnEvent): void {
    if (event.kind === "approval-request") openApproval(this.#store, this.instance, event);
    if (event.kind === "approval-disposition") {
      closeApproval(this.#store, event.requestId ?? "", event.status);
    }
    // An answer that reached the harness was closed above, by its disposition. This one did not.
    if (event.kind === "approval-cleared") {
      closeApproval(
        this.#store,
        event.requestId,
        event.reason === "channel-failed" ? "unknown" : "rejected",
      );
    }
    if (event.kind.startsWith("approval-")) {
      const [open] = pendingApprovals(this.#store, this.instance.processId);
      const activity = open
        ? { state: "waiting" as const, waitingFor: open.request.category }
        : { state: "working" as const };
      applyChange(this.#store, this.instance.processId, { activity });
    }
    if (event.kind === "done") this.#cause = event.cause;
  }

  [Symbol.dispose](): void {
    this.#over.abort();
    if (this.#spawned) {
      if (this.#wasPrompted) confirmSettings(this.#store, this.instance.principal);
      else takeBack(this.#store, this.instance);
      recordStop(this.#store, this.instance.processId, "answered", { cause: this.#cause });
    } else rollBack(this.#store, this.instance);
    remove(runFolder(this.#store, this.instance.processId));
  }

  #notePrompt(state: Evidence["prompt"]): void {
    this.#store.transaction(() => {
      advance(this.#store, this.instance, { prompt: state });
      if (state === "acknowledged") {
        record(this.#store, this.instance, "prompt", "closed", { delivery: state });
      } else record(this.#store, this.instance, "prompt", "intended");
    });
  }

  /** Passes stored answers on to the harness. An answer reaches it in no other way. */
  async #relay(turn: Connection): Promise<void> {
    const passed = new Set<string>();
    await this.#store.until(() => {
      for (
        const { requestId, decisionId, choiceId } of pendingApprovals(
          this.#store,
          this.instance.processId,
        )
      ) {
        if (decisionId === null || choiceId === null || passed.has(decisionId)) continue;
        passed.add(decisionId);
        turn.decide(decision(decisionId, requestId, choiceId));
      }
      return false;
    }, { signal: this.#over.signal });
  }
}
