/** Turns the filter flags of `hcom events` into SQL conditions. */
import { lastStop, readEvents } from "../../agent/events.ts";
import { instanceOf, needName, recordOf } from "../../agent/lookup.ts";
import { type Condition, writtenCondition } from "../../mail/history.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { parseTime } from "../../system/dates.ts";
import { refuse } from "../../system/refusal.ts";
import type { Store } from "../../system/store.ts";

/** Baton's word for each of the original hcom's activities, and for its `status` type of event. */
const OWN_WORDS = new Map([
  ["listening", "idle"],
  ["active", "working"],
  ["blocked", "waiting"],
  ["status", "activity"],
]);

function anyOf(alternatives: Condition[]): Condition[] {
  if (alternatives.length === 0) return [];
  return [[
    alternatives.map(([sql]) => `(${sql})`).join(" OR "),
    ...alternatives.flatMap(([, ...values]) => values),
  ]];
}

function ofAgent(store: Store, typed: string): Condition {
  const name = needName(store, typed);
  const principal = (instanceOf(store, name) ?? lastStop(store, name))?.principal;
  return principal ? ["principal = ? AND instance = ?", principal, name] : ["instance = ?", name];
}

function ofPrincipal(store: Store, typed: string): Condition {
  const principal = typed.toLowerCase();
  if (recordOf(store, principal) || readEvents(store, { principal }, 1).length > 0) {
    return ["principal = ?", principal];
  }
  throw refuse(
    "unknown-agent",
    `No agent has had the principal ${principal}. \`hcom list --stopped --json\` shows them.`,
  );
}

function isoTime(typed: string): string {
  const time = parseTime(typed);
  if (time !== undefined) return new Date(time).toISOString();
  throw new UsageError("--after and --before take a time such as 2030-01-31T09:00:00Z.");
}

export function conditionsOf(store: Store, args: Args): Condition[] {
  if (args.has("agent") && args.has("principal")) {
    throw new UsageError("Pass --agent or --principal, not both.");
  }
  const own = (word: string): string => OWN_WORDS.get(word) ?? word;
  const filters: Record<string, (value: string) => Condition> = {
    agent: (typed) => ofAgent(store, typed),
    principal: (typed) => ofPrincipal(store, typed),
    idle(typed) {
      const [sql, ...values] = ofAgent(store, typed);
      return [`${sql} AND action = 'idle'`, ...values];
    },
    type: (type) => ["type = ?", own(type)],
    action: (action) => ["action = ?", action],
    status: (status) => ["type = 'activity' AND action = ?", own(status)],
    from: (name) => ["type = 'message' AND msg_from = ? COLLATE NOCASE", name],
    mention(typed) {
      const name = typed.replace(/^@/, "").toLowerCase();
      return ["? IN (SELECT value FROM json_each(msg_delivered_to))", name];
    },
    thread: (thread) => ["msg_thread = ?", thread],
    intent: (intent) => ["msg_intent = ?", intent],
    after: (time) => ["ts > ?", isoTime(time)],
    before: (time) => ["ts < ?", isoTime(time)],
    sql: (sql) => writtenCondition(store, sql),
  };
  return Object.entries(filters).flatMap(([flag, condition]) =>
    anyOf(args.all(flag).map(condition))
  );
}
