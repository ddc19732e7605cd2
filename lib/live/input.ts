/** The one guarded way to type into a UI. It never touches a draft or a dialog, and never repeats. */
import type { ActivityState } from "../harness/live.ts";
import type { OpenSession, PaneDriver } from "../harness/pane.ts";
import { inputBox } from "../harness/screen.ts";
import type { SessionServer } from "../harness/server.ts";
import { refuse } from "../system/refusal.ts";
import { until } from "../system/wait.ts";
import type { PaneView, Venue } from "../terminal/terminal.ts";

/** The UI that is typed into, and the ways to tell what it is doing. */
export interface Typee {
  terminal: Venue;
  /** Absent for a UI that is given no keys, whose input box is therefore never in the way. */
  driver?: PaneDriver;
  /** A file that changes when `activity` does. */
  watch?: string;
  /** The session that it is expected to have open, unless the terminal shows another. */
  session: OpenSession;
  server?: SessionServer;
  /** Its activity, where a watcher knows that. */
  activity?(): ActivityState;
  /** Throws if the pane no longer shows the process that the input is meant for. */
  verify(view: PaneView): unknown;
}

/** What the pane and the harness show at one moment. */
export interface Sight {
  /** The session that the terminal believes to be open. */
  hint: string | undefined;
  /** The typed text; undefined if no input box is shown. */
  box: string | undefined;
  idle: boolean;
  /** The harness's own word on its activity, which counts for more than the terminal's. */
  own: ActivityState;
  /** The activity that the terminal reports, where it reports one. */
  shown: ActivityState | undefined;
}

/** One piece of text to submit. */
export interface Submission {
  text: string;
  /** The harness may show it as a placeholder, so it cannot be read back. */
  isLong: boolean;
  /** It is the command that starts a new conversation. */
  clears?: boolean;
  /** It is the first prompt of a conversation. */
  isFirst?: boolean;
  /** An earlier try may have left it in the input box. */
  isRetry?: boolean;
  /** Called before each keystroke, and throws to prevent it. */
  check(sight: Sight): void | Promise<void>;
  /** Called once, just before the paste, to record the intent. */
  intend(): void;
}

/**
 * Where the terminal's status flickers, it must read idle this many times, `gapMs` apart. The gap
 * is `confirmedGapMs` if the harness also says that it is idle.
 */
const STABLE = { reads: 3, confirmedGapMs: 250, gapMs: 5000 };
const PASTE_MS = 10_000;
/** How long the input box may stay occupied before a submitted prompt counts as blocked. */
const BLOCKED_MS = 3000;

/** The text without white space, since an input box wraps and indents its lines. */
function unwrapped(text: string): string {
  return text.replace(/\s/g, "");
}

/** Whether a box has just this text, or the placeholder that gives its size. */
function holds(box: string, text: string): boolean {
  const size = /^\[Pasted [^\]]*?(\d+ (chars|lines))\]$/.exec(box)?.[1];
  return unwrapped(box) === unwrapped(text) || size === `${[...text].length} chars` ||
    size === `${text.split("\n").length - 1} lines`;
}

export class GuardedInput {
  #typee: Typee;

  constructor(typee: Typee) {
    this.#typee = typee;
  }

  async look(): Promise<Sight> {
    const { terminal, driver, session, server, activity, verify } = this.#typee;
    const view = await terminal.look();
    await verify(view);
    const own = activity?.() ??
      driver?.status?.activity({ ...session, id: view.hint ?? session.id }) ??
      await server?.activity(session.id) ?? "unknown";
    const idle = view.activity === undefined
      ? own === "idle"
      : view.activity === "idle" && (own === "idle" || own === "unknown");
    return {
      hint: view.hint,
      box: driver ? inputBox(view.screen, driver.box) : "",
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
    }, { within, every: 4 });
  }

  /**
   * Waits until the UI is steadily idle with an empty input box. `check` runs at every look.
   * `leftover` is text that an earlier try may have left in the box, and counts as empty.
   */
  async atRest(
    within: number,
    check: () => void | Promise<void>,
    leftover = "",
  ): Promise<Sight | undefined> {
    const { terminal, driver, session } = this.#typee;
    let streak = { reads: 0, at: 0 };
    return await until(async () => {
      await check();
      const sight = await this.look();
      const gap = sight.own === "idle" ? STABLE.confirmedGapMs : STABLE.gapMs;
      const isFree = sight.box === "" || (sight.box !== undefined && holds(sight.box, leftover));
      if (!sight.idle || !isFree) streak = { reads: 0, at: -Infinity };
      else if (streak.reads === 0 || performance.now() - streak.at >= gap) {
        streak = { reads: streak.reads + 1, at: performance.now() };
      }
      return streak.reads >= (terminal.flickers ? STABLE.reads : 1) && sight;
    }, { within, every: 150, watch: this.#typee.watch ?? driver?.status?.folder(session) });
  }

  /** Pastes the text into the empty box that `atRest` shows, sees it land, and presses Enter. */
  async submit({ text, isLong, check, intend }: Submission, atRest: Sight): Promise<void> {
    const guard = async (sight: Sight, box: string): Promise<void> => {
      await check(sight);
      if (!sight.idle) throw refuse("pane_not_idle", "The harness is not at rest.");
      if (sight.box !== box) throw refuse("input_box_not_empty", "Someone else is typing.");
    };
    const leftover = atRest.box && holds(atRest.box, text) ? atRest.box : "";
    await guard(atRest, leftover);
    intend();
    if (leftover) return await this.#typee.terminal.enter();

    await this.#typee.terminal.paste(text);
    // A long paste shows as a placeholder or is drawn in pieces, so the box must read the same twice.
    let expected = text;
    const landed = await this.until(PASTE_MS, ({ box, idle }) => {
      if (box && unwrapped(box) === unwrapped(text)) expected = box;
      if (box === expected) return idle;
      if (box && isLong) expected = box;
      return false;
    });
    if (!landed) throw refuse("input_not_landed", "The paste did not show in the input box.");
    await guard(landed, expected);
    await this.#typee.terminal.enter();
  }

  /** Whether `happened` comes to hold before the harness shows that it blocked the prompt. */
  async unlessBlocked(
    within: number,
    happened: (sight: Sight) => boolean | Promise<boolean>,
  ): Promise<boolean> {
    let hasHappened = false;
    let emptyAt = performance.now();
    await until(async () => {
      const sight = await this.look();
      // A blocked prompt comes back to the box, or brings up a dialog.
      if (sight.box === "") emptyAt = performance.now();
      hasHappened = await happened(sight);
      return hasHappened || performance.now() - emptyAt > BLOCKED_MS;
    }, { within, every: 50, watch: this.#typee.watch });
    return hasHappened;
  }

  /** Whether a turn has started in this session. A prompt that a hook blocks starts none. */
  async hasStarted(id: string, { own, shown }: Sight): Promise<boolean> {
    const { driver, session, server } = this.#typee;
    if (server) return await server.hasStarted(id);
    return driver?.status?.hasStarted({ ...session, id }) ||
      (own === "unknown" && shown === "working");
  }
}
