/** How to clear a Claude that runs in a pane, and how to tell what it is doing. */
import { entriesOf, readObject } from "../../system/files.ts";
import { lastRecord } from "../../system/last_record.ts";
import type { ActivityState } from "../live.ts";
import type { PaneDriver } from "../pane.ts";
import { claudeHome } from "./store.ts";

const ACTIVITY: Record<string, ActivityState> = {
  idle: "idle",
  // Claude takes input as usual while a shell runs in the background.
  shell: "idle",
  busy: "working",
  waiting: "waiting",
};

export const pane: PaneDriver = {
  clear: "/clear",
  box: { prompt: /^❯/, border: /^──/ },
  home: claudeHome,
  status: {
    folder: ({ home }) => `${home}/sessions`,
    activity: ({ home, pid }) =>
      ACTIVITY[String(readObject(`${home}/sessions/${pid}.json`)?.status)] ?? "unknown",
    // The status is `busy` even while a hook runs that will block the prompt. So the proof is a
    // prompt saved with its mode, which Claude writes only once the hooks have let it through.
    hasStarted: ({ home, id }) =>
      [...entriesOf(`${home}/projects`)].some(({ name }) =>
        lastRecord(
          `${home}/projects/${name}/${id}.jsonl`,
          (record) => record.type === "user" && "permissionMode" in record,
        )
      ),
  },
};
