/** A session is a row of the database, and its location is that database's path. */
import { asList, asObject, asText, type JsonObject, parseObject } from "../../system/json.ts";
import type { Reported } from "../live.ts";
import {
  badSettings,
  EmptySession,
  isSetting,
  NoSuchSession,
  type SavedSession,
  watchedUntil,
} from "../saved.ts";
import type { SessionRef, SessionStore } from "../session.ts";
import { databasePath, type Query, reading } from "./database.ts";

export interface OpenCodeSession extends SavedSession {
  agent: string;
  /** It approves all that no rule denies, as `--auto` does. */
  isAuto?: boolean;
  /** The session's own rules, which OpenCode drops from a fork. */
  rules: unknown[];
  /** What its UI remembered, as the plugin reported it. */
  memory?: JsonObject;
}

interface Row {
  directory: string;
  title: string;
  permission: string | null;
  time_created: number;
  parent_id: string | null;
}

/** Added to the agent's name, as in `build+auto`, when a session approves everything. */
export const AUTO = "+auto";

/** The prompts that a person gave. OpenCode's own messages, such as a compaction's, lose the variant. */
const PROMPTS = `FROM message JOIN part ON part.message_id = message.id
  WHERE message.session_id = ? AND message.data ->> 'role' = 'user'
  AND part.data ->> 'type' IN ('text', 'file') AND NOT coalesce(part.data ->> 'synthetic', 0)`;

function rowOf(query: Query, id: string): Row | undefined {
  return query<Row>(
    "SELECT directory, title, permission, time_created, parent_id FROM session WHERE id = ?",
    id,
  )[0];
}

/** Read from the last saved prompt. The session's row will not do, as even a blocked prompt changes it. */
function lastSettings(query: Query, id: string): { data: string; at: number } | undefined {
  const columns = "SELECT message.data, message.time_created AS at";
  const newest = "ORDER BY message.time_created DESC LIMIT 1";
  const anyMessage = "FROM message WHERE session_id = ? AND data ->> 'role' = 'user'";
  return query<{ data: string; at: number }>(`${columns} ${PROMPTS} ${newest}`, id)[0] ??
    query<{ data: string; at: number }>(`${columns} ${anyMessage} ${newest}`, id)[0];
}

function read({ id, location }: SessionRef): OpenCodeSession {
  const [row, last] =
    reading(location, (query) => [rowOf(query, id), lastSettings(query, id)] as const) ?? [];
  if (!row) throw new NoSuchSession(id, location);
  if (!last) throw new EmptySession(`Session ${id} in ${location}`);
  const { agent, model, variant: olderVariant } = parseObject(last.data) ?? {};
  const { providerID, modelID, variant = olderVariant } = asObject(model);
  if (!isSetting(agent) || !isSetting(providerID) || !isSetting(modelID)) {
    throw badSettings(location, `the last prompt of ${id} names no agent or model`);
  }
  const rules = parseObject(`{"rules":${row.permission ?? "[]"}}`)?.rules;
  if (!Array.isArray(rules)) throw badSettings(location, `the rules of ${id} are no list`);
  return {
    id,
    location,
    cwd: row.directory,
    provider: providerID,
    model: modelID,
    effort: isSetting(variant) && variant !== "default" ? variant : null,
    access: agent,
    agent,
    rules,
    promptedAt: last.at,
    ...(row.parent_id !== null && { isAside: true }),
  };
}

/** The UI's own choices are saved only with its next prompt. */
function withReport(saved: OpenCodeSession, reported: Reported): OpenCodeSession | undefined {
  const { provider, model, effort = null, permissions, memory } = reported;
  if (!saved.isCleared && (saved.promptedAt ?? 0) > watchedUntil(reported)) return undefined;
  if (!provider || !model || !permissions) return saved;
  const isAuto = permissions.endsWith(AUTO);
  const agent = isAuto ? permissions.slice(0, -AUTO.length) : permissions;
  return { ...saved, provider, model, effort, access: permissions, agent, isAuto, memory };
}

function row({ id, location }: SessionRef): Row | undefined {
  return reading(location, (query) => rowOf(query, id));
}

/** OpenCode names a session "New session" and a date until the model has given it a title. */
function titleOf({ id, location }: SessionRef): string | undefined {
  return reading(location, (query) => {
    const title = rowOf(query, id)?.title;
    if (!title?.startsWith("New session - ")) return title;
    const first =
      `SELECT part.data ->> 'text' AS text ${PROMPTS} ORDER BY message.time_created LIMIT 1`;
    return asText(query<JsonObject>(first, id)[0]?.text);
  });
}

export const sessions: SessionStore<OpenCodeSession> = {
  variables: ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"],
  carried: ["OPENCODE_DB", "OPENCODE_PERMISSION", "OPENCODE_DISABLE_PROJECT_CONFIG"],
  root: databasePath,
  withReport,

  list(place) {
    const location = databasePath(place);
    const columns = "SELECT id, time_updated AS updatedAt FROM session WHERE parent_id IS NULL";
    const rows = reading(location, (query) => {
      if (place.everywhere) return query<{ id: string; updatedAt: number }>(columns);
      return query<{ id: string; updatedAt: number }>(
        `${columns} AND directory = ?`,
        Deno.realPathSync(place.cwd),
      );
    });
    return (rows ?? []).map(({ id, updatedAt }) => ({ id, updatedAt, location }));
  },

  find(id, place) {
    const session = { id, location: databasePath(place) };
    // A prompt that was blocked leaves a row, and nothing to resume.
    const hasMessage = (query: Query): boolean =>
      query("SELECT 1 FROM message WHERE session_id = ? LIMIT 1", id).length > 0;
    if (id.startsWith("ses") && reading(session.location, hasMessage)) return session;
    throw new NoSuchSession(id, session.location);
  },

  folder: (session) => row(session)?.directory,

  origin(session) {
    const { time_created, permission } = row(session) ?? {};
    // Only `opencode run` saves this rule, with which it turns off the tools that ask a person.
    const isRun = asList(parseObject(`{"rules":${permission}}`)?.rules).some((rule) =>
      asObject(rule).permission === "plan_exit"
    );
    return Promise.resolve({
      startedAt: time_created === undefined ? null : new Date(time_created).toISOString(),
      mode: isRun ? "headless" : "unknown",
    });
  },

  read: (session) => Promise.try(read, session),
  titles: () => titleOf,
};
