import { entriesOf, readObject } from "../../system/files.ts";
import { lastRecord } from "../../system/last_record.ts";
import type { Activity, Runtime } from "../runtime.ts";
import { claudeHome } from "./sessions.ts";

const ACTIVITY: Record<string, Activity> = { idle: "idle", busy: "working", waiting: "blocked" };

export const runtime: Runtime = {
  clear: "/clear",
  box: { prompt: /^❯/, border: /^──/ },
  home: claudeHome,
  hooksFile: (place) => `${claudeHome(place)}/settings.json`,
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
