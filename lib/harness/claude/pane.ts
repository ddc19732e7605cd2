import { entriesOf, readObject } from "../../system/files.ts";
import { lastRecord } from "../../system/last_record.ts";
import type { ActivityState } from "../live.ts";
import type { PaneDriver } from "../pane.ts";
import { claudeHome } from "./store.ts";

const ACTIVITY: Record<string, ActivityState> = {
  idle: "idle",
  // It takes input as usual while a shell runs in the background.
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
    // `busy` also covers a hook that goes on to block. Only an admitted prompt is saved with its mode.
    hasStarted: ({ home, id }) =>
      [...entriesOf(`${home}/projects`)].some(({ name }) =>
        lastRecord(
          `${home}/projects/${name}/${id}.jsonl`,
          (record) => record.type === "user" && "permissionMode" in record,
        )
      ),
  },
};
