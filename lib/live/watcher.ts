/** Keeps an agent's record current while its UI runs. It is part of the launcher: there is no daemon. */
import { applyChange, reportFile } from "../agent/changes.ts";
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
  "place" | "options" | "pid" | "serverParent" | "startedAt" | "session" | "prompted"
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
    });
  }

  /** Takes in the last report. Call it once the UI has exited. */
  end(): Promise<void> {
    this.#over.abort();
    return this.#done;
  }
}

/** A fault here must not end the agent, or draw on its screen. It makes the activity unknown. */
async function follow(
  store: Store,
  processId: string,
  harness: HarnessName,
  run: WatchedRun,
): Promise<void> {
  let applied: string | undefined;
  try {
    for await (const change of (await partOf(harness, "live")).changes(run)) {
      // After the exit, what the harness was doing is no longer news.
      const news = run.signal.aborted ? { ...change, activity: undefined } : change;
      const text = JSON.stringify({ ...news, at: undefined });
      // A change that the store cannot take now comes again with the next look.
      if (text !== applied) applied = attempt(() => (applyChange(store, processId, news), text));
    }
  } catch {
    attempt(() => applyChange(store, processId, { activity: { state: "unknown" } }));
  }
}
