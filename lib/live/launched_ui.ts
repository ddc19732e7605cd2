/**
 * Shows a launched agent as a pane, built from what its launcher reports. It may have no real pane.
 */
import { instanceOf, recordOf } from "../agent/lookup.ts";
import type { AgentRecord, Instance } from "../agent/model.ts";
import { probeLive, sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { openPane } from "../terminal/open.ts";
import type { PaneView, Terminal, Venue } from "../terminal/terminal.ts";

export class LaunchedUi implements Venue {
  readonly flickers = false;
  readonly store: Store;
  #principal: string;
  #pane: Terminal | undefined;

  /** With `isTyped`, its pane is read too, and takes keys. */
  constructor(store: Store, principal: string, isTyped = false) {
    this.store = store;
    this.#principal = principal;
    const pane = isTyped && this.agent.pane;
    this.#pane = pane ? openPane(pane) : undefined;
  }

  get agent(): AgentRecord {
    return recordOf(this.store, this.#principal) ?? this.#gone();
  }

  get row(): Instance {
    const row = instanceOf(this.store, this.agent.name);
    return row?.principal === this.#principal && row.mode === "tui" ? row : this.#gone();
  }

  async look(): Promise<PaneView> {
    const shown = await this.#pane?.look();
    const { process, launcher, sessionId, activity } = this.row;
    const pids = [process, launcher].flatMap((id) => id?.pid ?? []);
    const live = probeLive(pids).filter((info) =>
      sameProcess(info, process) || sameProcess(info, launcher)
    );
    // Without its launcher, nothing would say what the agent is doing.
    if (!process || live.length < 2) this.#gone();
    const isBarred = shown && (shown.activity === "waiting" || shown.isInUse || !shown.agent);
    return {
      agent: { name: this.agent.tool, process },
      pinned: live.filter(({ pid }) => pid === process.pid),
      hint: sessionId ?? undefined,
      activity: isBarred ? "waiting" : activity?.state ?? "unknown",
      screen: shown?.screen ?? "",
    };
  }

  async paste(text: string): Promise<void> {
    await this.#pane?.paste(text);
  }

  async enter(): Promise<void> {
    await this.#pane?.enter();
  }

  /** The launcher follows a clear by itself. */
  async report(): Promise<void> {}

  #gone(): never {
    throw refuse("foreground_replaced", "The agent, or its launcher, has ended. See `hcom list`.");
  }
}
