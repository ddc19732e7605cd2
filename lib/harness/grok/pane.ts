/** How to clear a Grok that runs in a pane, and how to tell what it is doing. */
import { homeOf } from "../../system/environment.ts";
import { entriesOf, exists } from "../../system/files.ts";
import type { JsonObject } from "../../system/json.ts";
import { lastRecord } from "../../system/last_record.ts";
import { resolve } from "../../system/paths.ts";
import type { OpenSession, PaneDriver } from "../pane.ts";

function folder({ home, id }: OpenSession): string | undefined {
  return [...entriesOf(`${home}/sessions`)].map(({ name }) => `${home}/sessions/${name}/${id}`)
    .find(exists);
}

function lastEvent(session: OpenSession, ...types: string[]): JsonObject | undefined {
  const own = folder(session);
  return own === undefined
    ? undefined
    : lastRecord(`${own}/events.jsonl`, ({ type }) => types.includes(type as string));
}

export const pane: PaneDriver = {
  clear: "/new",
  box: { prompt: /^\s*│ ❯/, border: /^\s*[╭╰]─/ },
  home: ({ env, cwd }) => resolve(cwd, env.GROK_HOME || `${homeOf(env)}/.grok`),
  // Herdr 0.8.2 keeps reporting Grok's old session after a clear, and no release is known to do better.
  losesHerdr: true,
  status: {
    folder,
    activity(session) {
      if (folder(session) === undefined) return "unknown";
      return lastEvent(session, "turn_started", "turn_ended")?.type === "turn_started"
        ? "working"
        : "idle";
    },
    hasStarted: (session) => lastEvent(session, "loop_started") !== undefined,
  },
};
