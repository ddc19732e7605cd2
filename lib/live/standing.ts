/** The state of a UI, built from the changes that its watcher has heard so far. Pure. */
import type { Obstacle } from "../harness/inbox.ts";
import type { Change } from "../harness/live.ts";

export class Standing {
  now: Change = {};
  /** A reset is being scheduled, and is not on record yet. */
  isAboutToReset = false;
  /** The person has stopped a turn, and has not gone on yet. */
  #isEscaped = false;
  /** The running turn answers a prompt of `hcom ask`, so mail must not join it. */
  #isAnswering = false;

  get isIdle(): boolean {
    return this.now.activity?.state === "idle";
  }

  add(change: Change): void {
    const before = this.now;
    const wasIdle = this.isIdle;
    const news = Object.entries(change).filter(([, value]) => value !== undefined);
    this.now = { ...before, ...Object.fromEntries(news) };
    const { session, activity, turn } = this.now;
    const hasEnded = turn?.id !== before.turn?.id;
    if (hasEnded) this.#isEscaped = turn?.outcome === "interrupted";
    else if (session?.id !== before.session?.id || (wasIdle && activity?.state === "working")) {
      this.#isEscaped = false;
    }
    if (this.isIdle || hasEnded) this.#isAnswering = false;
  }

  /** Notes that a prompt of `hcom ask` has gone in, which keeps mail out until its turn ends. */
  answering(): void {
    this.#isAnswering = !this.isIdle;
  }

  /** What keeps all mail out, whatever the harness. */
  obstacle(): Obstacle | undefined {
    const { activity, session } = this.now;
    const state = activity ? activity.state : "unknown";
    if (state === "unknown" || !session) return "starting";
    if (state === "waiting") return "dialog";
    if (this.#isEscaped) return "escape";
    if (this.isAboutToReset) return "reset";
    return this.#isAnswering ? "turn" : undefined;
  }
}
