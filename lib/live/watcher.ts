/** Keeps an agent's record current while its UI runs. It is part of the launcher: there is no daemon. */
import { applyChange, confirmSettings, reportFile } from "../agent/changes.ts";
import { advance, updateRecord } from "../agent/lifecycle.ts";
import type { Instance } from "../agent/model.ts";
import type { WatchedRun } from "../harness/live.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import { attempt } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import { inheritedPane, openPane } from "../terminal/open.ts";

/** What the launcher knows of the UI that it has started. */
export type Subject = Pick<
  WatchedRun,
  "place" | "options" | "pid" | "serverParent" | "startedAt" | "session" | "settings" | "prompted"
>;

export class Watcher {
  #over = new AbortController();
  #done: Promise<void>;

  constructor(
    store: Store,
    { processId, principal, ...row }: Instance,
    harness: HarnessName,
    subject: Subject,
  ) {
    const pane = inheritedPane(subject.place.env) ?? null;
    store.transaction(() => {
      advance(store, row, { activity: { state: "unknown", since: Date.now() } });
      updateRecord(store, principal, { pane, shouldRun: 1 });
    });
    this.#done = follow(store, processId, harness, {
      ...subject,
      reportFile: reportFile(store, processId),
      title: async () => pane ? await openPane(pane).title().catch(() => undefined) : undefined,
      signal: this.#over.signal,
    }).then((heardSettings) => {
      if (heardSettings) attempt(() => confirmSettings(store, principal));
    });
  }

  /** Takes in the last report. Call it once the UI has exited. */
  end(): Promise<void> {
    this.#over.abort();
    return this.#done;
  }
}

/**
 * Returns whether the settings were followed to the end. A fault here must not end the agent, or
 * draw on its screen: it makes the activity unknown.
 */
async function follow(
  store: Store,
  processId: string,
  harness: HarnessName,
  run: WatchedRun,
): Promise<boolean> {
  let applied: string | undefined;
  let heardSettings = false;
  try {
    for await (const change of (await partOf(harness, "live")).changes(run)) {
      // After the exit, what the harness was doing is no longer news.
      const news = run.signal.aborted ? { ...change, activity: undefined } : change;
      const text = JSON.stringify({ ...news, at: undefined });
      // A change that the store cannot take now comes again with the next look.
      if (text !== applied) applied = attempt(() => (applyChange(store, processId, news), text));
      heardSettings ||= change.settings !== undefined;
    }
    return heardSettings;
  } catch {
    attempt(() => applyChange(store, processId, { activity: { state: "unknown" } }));
    return false;
  }
}
