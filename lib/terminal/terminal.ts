/** One pane of a terminal multiplexer, always addressed by its socket and id. */
import type { ActivityState } from "../harness/live.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";

export interface PaneAddress {
  terminal: "tmux" | "herdr";
  socket: string;
  id: string;
}

export interface PaneView {
  /** The harness in the foreground. */
  agent: { name: string; process: ProcessId } | undefined;
  /** The processes whose replacement means that another program would get the keys. */
  pinned: ProcessId[];
  /** The session that the terminal believes the harness has open. It may lag. */
  hint: string | undefined;
  /** The terminal's own judgement, where it has one. */
  activity: ActivityState | undefined;
  /** A person has this pane in front of them, and has just pressed a key. */
  isInUse?: boolean;
  /** An opaque value that changes once a key has been pressed, or the cursor has moved. */
  stamp?: string;
  /** The visible rows, with their styles. */
  screen: string;
}

/** What a reset needs of the place where an agent runs. */
export type Venue = Pick<Terminal, "flickers" | "look" | "paste" | "enter" | "report">;

export interface Terminal {
  /** Its `activity` is inferred from the screen, so one read proves nothing. */
  readonly flickers: boolean;
  /** The title that the program in the pane has set. */
  title(): Promise<string | undefined>;
  seat?(): Promise<Seat>;
  look(): Promise<PaneView>;
  /**
   * Shows the pane in the terminal that has this environment. It may not return until the person
   * detaches.
   */
  show(env: Env): Promise<void>;
  /** A bracketed paste, with no Enter. Success means only that the bytes are queued. */
  paste(text: string): Promise<void>;
  enter(): Promise<void>;
  /** A paste and Enter with no key of a person's before or between them. False if the stamp has changed. */
  submitIfUntouched?(text: string, stamp: string): Promise<boolean>;
  /**
   * Tells the terminal that a clear opened this session. The terminal may ignore that, so read
   * `hint` back.
   */
  report(agent: NonNullable<PaneView["agent"]>, sessionId: string): Promise<void>;
}

/** Where a pane is among a person's sessions and windows, by their names. */
export interface Seat {
  session: string;
  /** Null if it only has the name of whatever runs in it. */
  window: string | null;
  /** The window has other panes too. */
  isShared: boolean;
}
