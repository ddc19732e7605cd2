/** Keeps an agent's record current while its UI runs. It is part of the launcher: there is no daemon. */
import { applyChange, confirmSettings } from "../agent/changes.ts";
import { postOf, reportFile } from "../agent/folders.ts";
import { advance, updateRecord } from "../agent/lifecycle.ts";
import { recordOf } from "../agent/lookup.ts";
import type { Instance } from "../agent/model.ts";
import type { Change, WatchedRun } from "../harness/live.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import { attempt } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { inheritedPane, openPane } from "../terminal/open.ts";
import { Courier } from "./courier.ts";
import { inputBoxOf } from "./input_box.ts";
import { RequestRelay } from "./requests.ts";
import { ResetTrigger } from "./reset_trigger.ts";
import { seatKeeper } from "./seat.ts";
import { Standing } from "./standing.ts";

/** What the launcher knows of the UI that it has started. */
type Subject = Omit<WatchedRun, "reportFile" | "post" | "title" | "signal">;

export class Watcher {
  #exited = new AbortController();
  #done: Promise<unknown>;
  #standing = new Standing();

  constructor(store: Store, instance: Instance, harness: HarnessName, subject: Subject) {
    const { processId, principal } = instance;
    const resets = new ResetTrigger(
      store,
      instance,
      this.#standing,
      recordOf(store, principal),
      subject.place.env,
    );
    const pane = inheritedPane(subject.place.env) ?? null;
    store.transaction(() => {
      advance(store, instance, { activity: { state: "unknown", since: Date.now() } });
      updateRecord(store, principal, {
        pane,
        shouldRun: 1,
        ...(pane?.terminal !== "tmux" && { seat: null }),
      });
    });
    const terminal = pane ? openPane(pane) : undefined;
    const run: WatchedRun = {
      ...subject,
      reportFile: reportFile(store, processId),
      post: postOf(store, instance),
      title: async () => await terminal?.title().catch(() => undefined),
      signal: this.#exited.signal,
    };
    const standing = this.#standing;
    const box = terminal && inputBoxOf(terminal, harness, run);
    // The courier needs the last report to settle a parcel, so it is stopped only after that
    // report.
    const followed = new AbortController();
    const courier = new Courier(store, instance, harness, {
      run: { ...run, signal: followed.signal },
      standing,
      box,
    });
    const requests = new RequestRelay(store, instance, harness, run);
    const noteSeat = seatKeeper(store, principal, terminal);
    noteSeat();
    const following = follow(store, processId, harness, run, (change) => {
      standing.add(change);
      attempt(() => requests.update(standing.now));
      if (!run.signal.aborted) attempt(() => resets.update());
      courier.wake();
      noteSeat(standing.now.turn?.id);
    }).then((heardSettings) => {
      followed.abort();
      if (heardSettings) attempt(() => confirmSettings(store, principal));
    });
    this.#done = Promise.all([following, courier.run()]);
  }

  /** Whether the harness has said that a signal ended it. */
  get wasSignalled(): boolean {
    return this.#standing.now.wasSignalled === true;
  }

  /** Takes in the last report, and settles the mail on its way. Call it once the UI has exited. */
  async end(): Promise<void> {
    this.#exited.abort();
    await this.#done;
  }
}

/**
 * Applies each change that the harness reports, and returns whether its settings were followed to
 * the end. An error must not end the agent or draw on its screen, so it only makes the activity
 * unknown.
 */
async function follow(
  store: Store,
  processId: string,
  harness: HarnessName,
  run: WatchedRun,
  heard: (change: Change) => void,
): Promise<boolean> {
  let applied: string | undefined;
  let heardSettings = false;
  try {
    for await (const change of (await partOf(harness, "live")).changes(run)) {
      // Once the UI has exited, ignore its activity, so that the row keeps what it was doing
      // before.
      const news = run.signal.aborted
        ? { ...change, activity: undefined, earlyActivity: undefined }
        : change;
      const text = JSON.stringify({ ...news, at: undefined });
      // A change that the store cannot take now comes again with the next look.
      if (text !== applied) {
        applied = attempt(() => {
          applyChange(store, processId, news);
          return text;
        });
      }
      heard(news);
      heardSettings ||= change.settings !== undefined;
    }
    return heardSettings;
  } catch {
    attempt(() => applyChange(store, processId, { activity: { state: "unknown" } }));
    return false;
  }
}
