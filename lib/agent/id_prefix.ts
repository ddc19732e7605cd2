/** Lets a person name a session by the start of its id. */
import { idsIn } from "../settings/list.ts";
import type { Env } from "../system/environment.ts";
import { isUuid } from "../system/ids.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { knownName } from "./lookup.ts";

/** Anything shorter is more likely a mistyped name than the start of an id. */
const SHORTEST_PREFIX = 4;
/** How much of an id a list shows, at least. */
export const SHORT_LENGTH = 8;
const MOST_SHOWN = 10;

/**
 * Every session id that a prefix can stand for, with its harness. Agents' records are read too, as
 * an agent's session may be in a store that this environment does not find.
 */
export async function knownSessions(store: Store, env: Env): Promise<Map<string, string>> {
  const held = store.all<{ sessionId: string; tool: string }>(
    "SELECT sessionId, tool FROM principals WHERE sessionFile IS NOT NULL AND sessionId IS NOT NULL",
  );
  const saved = await idsIn({ env, cwd: Deno.cwd(), everywhere: true });
  return new Map([
    ...held.map(({ sessionId, tool }) => [sessionId, tool] as const),
    ...saved,
  ]);
}

/** The id that `typed` starts. An agent's name, a whole id and an unknown word stay as they are. */
export async function completeId(store: Store, typed: string, env: Env): Promise<string> {
  const start = typed.toLowerCase();
  if (typed.length < SHORTEST_PREFIX || isUuid(typed) || knownName(store, typed) !== undefined) {
    return typed;
  }
  const known = await knownSessions(store, env);
  if (known.has(typed)) return typed;
  const matches = [...known].filter(([id]) => id.toLowerCase().startsWith(start));
  if (matches.length <= 1) return matches[0]?.[0] ?? typed;
  const shown = matches.slice(0, MOST_SHOWN).map(([id, harness]) => `${id} (${harness})`);
  if (matches.length > MOST_SHOWN) shown.push(`and ${matches.length - MOST_SHOWN} more`);
  throw refuse(
    "unknown-agent",
    `${typed} is no agent's name, and starts the ids of ${matches.length} sessions: ` +
      `${shown.join(", ")}. Type more of the id; \`hcom sessions --all\` shows enough of each.`,
  );
}

/** For each id, its first eight characters, or as many as tell it from the others. */
export function shortIds(ids: Iterable<string>): Map<string, string> {
  const sorted = [...ids].map((id) => [id.toLowerCase(), id]).sort(([a], [b]) => a < b ? -1 : 1);
  const shared = (a: string, b = ""): number => {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return length;
  };
  return new Map(sorted.map(([key, id], at) => {
    const most = Math.max(shared(key, sorted[at - 1]?.[0]), shared(key, sorted[at + 1]?.[0]));
    return [id, id.slice(0, Math.max(SHORT_LENGTH, most + 1))];
  }));
}
