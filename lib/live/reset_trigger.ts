/**
 * Starts a reset when a turn ends with the context past the `--reset-at` mark, and restarts a reset
 * that a crash cut off.
 */
import { instanceByProcess, recordOf } from "../agent/lookup.ts";
import type { AgentRecord, Instance } from "../agent/model.ts";
import { markOf, resetState } from "../agent/resetting.ts";
import type { ContextUse } from "../harness/live.ts";
import { Child } from "../system/child.ts";
import type { Env } from "../system/environment.ts";
import { selfCommand } from "../system/self.ts";
import type { Store } from "../system/store.ts";
import type { Standing } from "./standing.ts";

/** While the person keeps a reset from starting, it is tried again after this long, and ever less often. */
const RETRY_MS = { first: 2000, most: 30_000 };

export class ResetTrigger {
  #store: Store;
  #instance: Instance;
  #standing: Standing;
  #env: Env;
  #resetAt: string | null;
  /**
   * How full the context was when the last process crashed between turns. It is used until the next
   * turn.
   */
  #lostContext: ContextUse | null;
  #hasLooked = false;
  #tries = { turn: "" as string | undefined, count: 0, nextAt: 0 };
  /**
   * The command that is scheduling a reset. Mail waits for it, so that no new turn starts before
   * the reset.
   */
  #scheduler: Promise<unknown> | undefined;

  /** `before` is the agent's record as this launch found it. */
  constructor(
    store: Store,
    instance: Instance,
    standing: Standing,
    before: AgentRecord | undefined,
    env: Env,
  ) {
    this.#store = store;
    this.#instance = instance;
    this.#standing = standing;
    this.#env = env;
    this.#resetAt = before?.resetOff ? null : before?.resetAt ?? null;
    const crashedAtRest = before?.shouldRun && !before.cutOff && !before.basis;
    this.#lostContext = crashedAtRest ? before.context : null;
  }

  /** Call it whenever the standing may have changed. */
  update(): void {
    if (!this.#standing.isIdle || this.#scheduler) return;
    const { processId, principal } = this.#instance;
    const isFirstLook = !this.#hasLooked;
    this.#hasLooked = true;
    const isDue = this.#isDue();
    if (!isDue && !isFirstLook) return;
    const state = resetState(this.#store, principal, instanceByProcess(this.#store, processId));
    if (state === "orphaned") this.#start();
    else if (state) this.#lostContext = null;
    else if (isDue && !recordOf(this.#store, principal)?.resetOff) {
      const { count } = this.#tries;
      this.#tries.nextAt = performance.now() + Math.min(RETRY_MS.first * 2 ** count, RETRY_MS.most);
      this.#tries.count++;
      this.#start();
    }
  }

  #isDue(): boolean {
    const { turn, context } = this.#standing.now;
    if (turn?.id !== this.#tries.turn) this.#tries = { turn: turn?.id, count: 0, nextAt: 0 };
    const { tokens = null, window } = (turn ? context : this.#lostContext) ?? {};
    const mark = this.#resetAt && markOf(this.#resetAt, window);
    return !!mark && tokens !== null && tokens >= mark && !this.#standing.obstacle() &&
      performance.now() >= this.#tries.nextAt;
  }

  #start(): void {
    const [program, ...args] = [...selfCommand("hcom"), "reset-if-due", this.#instance.principal];
    const child = new Child({ program, args, cwd: "/", env: this.#env }, "detached");
    this.#standing.isAboutToReset = true;
    this.#scheduler = child.exit.finally(() => {
      this.#standing.isAboutToReset = false;
      this.#scheduler = undefined;
    });
  }
}
