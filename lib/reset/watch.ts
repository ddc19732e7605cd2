/** The deliverer's eyes: what the pane and the harness show now, under the pins. */
import type { Activity, LiveSession } from "../harness/runtime.ts";
import { RUNTIMES } from "../harness/runtimes.ts";
import { inputBox } from "../harness/screen.ts";
import { until } from "../system/wait.ts";
import type { Terminal } from "../terminal/terminal.ts";
import type { CodexHost } from "./codex_host.ts";
import type { Pin, Reset } from "./model.ts";
import { assertPinned } from "./pins.ts";

export interface Sight {
  pins: Pin[];
  hint: string | undefined;
  /** The typed text; undefined if no input box is shown. */
  box: string | undefined;
  idle: boolean;
  /** The harness's own word, and the terminal's. */
  own: Activity;
  shown: Activity | undefined;
}

/** Where the terminal's status flickers: this many reads, closer if the harness itself agrees. */
const STABLE = { reads: 3, confirmedGapMs: 250, gapMs: 5000 };

export class Watch {
  #terminal: Terminal;
  #host: CodexHost | undefined;
  #reset: () => Reset;

  constructor(terminal: Terminal, host: CodexHost | undefined, reset: () => Reset) {
    this.#terminal = terminal;
    this.#host = host;
    this.#reset = reset;
  }

  /** Throws if the foreground has been replaced. */
  async look(): Promise<Sight> {
    const reset = this.#reset();
    const { box, status } = RUNTIMES[reset.origin.runtime];
    const view = await this.#terminal.look();
    const pins = await assertPinned(reset, view);
    const own = status?.activity(this.#session(view.hint)) ??
      await this.#threadActivity(reset.origin.session);
    const idle = view.activity === undefined
      ? own === "idle"
      : view.activity === "idle" && (own === "idle" || own === "unknown");
    return {
      pins,
      hint: view.hint,
      box: inputBox(view.screen, box),
      idle,
      own,
      shown: view.activity,
    };
  }

  /** The first sight that `accepts`; undefined if none comes in time. */
  until(
    within: number,
    accepts: (sight: Sight) => boolean | Promise<boolean>,
  ): Promise<Sight | undefined> {
    return until(async () => {
      const sight = await this.look();
      return await accepts(sight) && sight;
    }, { within, every: 10 });
  }

  /** Idle with an empty input box, for long enough to be believed. `check` runs at every look. */
  async stableIdle(within: number, check: () => void | Promise<void>): Promise<Sight | undefined> {
    const folder = RUNTIMES[this.#reset().origin.runtime].status?.folder(this.#session());
    let streak = { reads: 0, at: 0 };
    return await until(async () => {
      await check();
      const sight = await this.look();
      const gap = sight.own === "idle" ? STABLE.confirmedGapMs : STABLE.gapMs;
      if (!sight.idle || sight.box !== "") streak = { reads: 0, at: -Infinity };
      else if (streak.reads === 0 || performance.now() - streak.at >= gap) {
        streak = { reads: streak.reads + 1, at: performance.now() };
      }
      return streak.reads >= (this.#terminal.flickers ? STABLE.reads : 1) && sight;
    }, { within, every: 150, watch: folder });
  }

  /** A turn, not merely a prompt: one that a hook blocks does not count. */
  async hasStarted(sessionId: string, { own, shown }: Sight): Promise<boolean> {
    if (this.#host) return Boolean((await this.#host.read(sessionId)).preview);
    const { status } = RUNTIMES[this.#reset().origin.runtime];
    return status?.hasStarted(this.#session(sessionId)) ||
      (own === "unknown" && shown === "working");
  }

  #session(id?: string): LiveSession {
    const { origin, agent } = this.#reset();
    return { home: origin.home, pid: agent.pid, id: id ?? origin.session };
  }

  async #threadActivity(thread: string): Promise<Activity> {
    return (await this.#host?.read(thread))?.state === "active" ? "working" : "idle";
  }
}
