/** `hcom events`: prints past events, follows new ones, or waits for one that matches. */
import type { AgentEvent } from "../../agent/events.ts";
import { actingAs } from "../../agent/identity.ts";
import { sweep } from "../../agent/sweep.ts";
import { unreadOf } from "../../agent/unread.ts";
import { type Condition, searchEvents } from "../../mail/history.ts";
import { type Args, milliseconds, UsageError } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { conditionsOf } from "./event_filters.ts";
import { eventLine } from "./event_line.ts";

/** How far back `--wait` looks, so that a script does not miss what came just before it. */
const RECENT_MS = 10_000;

function printerFor(args: Args): (event: AgentEvent) => void {
  if (args.has("json") || !Deno.stdout.isTerminal()) return printJson;
  const localTime = (ts: string): string =>
    Temporal.Instant.from(ts).toZonedDateTimeISO(Temporal.Now.timeZoneId()).toString().slice(5, 19)
      .replace("T", " ");
  return (event) => print(eventLine(event, localTime(event.ts)));
}

/** Makes a function that returns the matching events that are new since its last call. */
function follower(
  store: Store,
  conditions: Condition[],
  from: number,
): () => AgentEvent[] {
  return () => {
    // An agent that crashes records no event, so the sweep has to write one for it.
    sweep(store);
    const newest = newestId(store);
    const found = searchEvents(store, [...conditions, ["id > ? AND id <= ?", from, newest]], -1);
    from = newest;
    return found;
  };
}

/** The id of the newest event before this ISO time. The default sorts after every real time. */
function newestId(store: Store, before = "9"): number {
  return store.get<{ id: number }>(
    "SELECT id FROM events WHERE ts < ? ORDER BY id DESC LIMIT 1",
    before,
  )?.id ?? 0;
}

async function firstMatch(
  store: Store,
  conditions: Condition[],
  args: Args,
  seconds: string,
): Promise<number> {
  const within = milliseconds("--wait", seconds);
  const { name, principal } = actingAs(store, Deno.env.toObject(), args.get("name"));
  const next = follower(
    store,
    conditions,
    newestId(store, new Date(Date.now() - RECENT_MS).toISOString()),
  );
  const hasMail = (): boolean => {
    const { waiting = 0, sending = 0 } = principal ? unreadOf(store, principal) : {};
    return waiting + sending > 0;
  };
  const found = await store.until(() => next().at(0) ?? hasMail(), { within, every: 2000 });
  if (found === true) tell(`${name} has mail. \`hcom listen\` prints it.`);
  else if (found) printerFor(args)(found);
  else printJson({ timed_out: true });
  return found ? 0 : 1;
}

export async function events(args: Args): Promise<number> {
  const [waits, follows] = [args.has("wait"), args.has("follow")];
  const [seconds = "60"] = args.expect(0, waits ? 1 : 0);
  if (waits && follows) throw new UsageError("Pass --wait or --follow, not both.");
  using store = new Store(Deno.env.toObject(), { create: waits || follows });
  sweep(store);
  const conditions = conditionsOf(store, args);
  if (waits) return await firstMatch(store, conditions, args, seconds);
  const newest = newestId(store);
  searchEvents(store, [...conditions, ["id <= ?", newest]], args.whole("last", 1_000_000) ?? 20)
    .forEach(printerFor(args));
  if (!follows) return 0;
  const next = follower(store, conditions, newest);
  await store.until(() => void next().forEach(printerFor(args)), { every: 2000 });
  return 0;
}
