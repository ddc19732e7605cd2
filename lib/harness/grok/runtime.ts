import { homeOf } from "../../system/environment.ts";
import { entriesOf, exists } from "../../system/files.ts";
import type { JsonObject } from "../../system/json.ts";
import { lastRecord } from "../../system/last_record.ts";
import { resolve } from "../../system/paths.ts";
import type { LiveSession, Runtime } from "../runtime.ts";

function folder({ home, id }: LiveSession): string | undefined {
  return [...entriesOf(`${home}/sessions`)].map(({ name }) => `${home}/sessions/${name}/${id}`)
    .find(exists);
}

function lastEvent(session: LiveSession, ...types: string[]): JsonObject | undefined {
  const own = folder(session);
  return own === undefined
    ? undefined
    : lastRecord(`${own}/events.jsonl`, ({ type }) => types.includes(type as string));
}

export const runtime: Runtime = {
  clear: "/new",
  box: { prompt: /^\s*│ ❯/, border: /^\s*[╭╰]─/ },
  home: ({ env, cwd }) => resolve(cwd, env.GROK_HOME || `${homeOf(env)}/.grok`),
  // Grok loads Claude's hooks from their default place, whatever CLAUDE_CONFIG_DIR says.
  hooksFile: ({ env }) => `${homeOf(env)}/.claude/settings.json`,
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
