/** `hcom rm` and `hcom prune`: forget stopped agents, with their mail and history. */
import { currentRecords, instanceOf, needName, newestRecords } from "../../agent/lookup.ts";
import { sweep } from "../../agent/sweep.ts";
import { forget, type Holdings, holdingsOf, whyKept, withSurvivors } from "../../mail/forget.ts";
import { Mailbox } from "../../mail/mailbox.ts";
import { recover } from "../../mail/settle.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { withChanges } from "../../system/environment.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";

const UNIT_MS: Record<string, number> = {
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};

function line(
  verb: string,
  { name, events, messages, unread, session_id: session }: Holdings,
): string {
  const mail = `${messages} message${messages === 1 ? "" : "s"}${
    unread > 0 ? `, ${unread} of them unread` : ""
  }`;
  return `${name}: ${verb}, with ${events} events and ${mail}.${
    session ? ` Its session ${session} is not touched.` : ""
  }`;
}

export async function rm(args: Args): Promise<void> {
  const typed = args.expect(1, Infinity);
  const env = Deno.env.toObject();
  using store = new Store(env);
  sweep(store);
  const names = [...new Set(typed.map((word) => needName(store, word)))];
  const stopped = names.filter((name) => !instanceOf(store, name));
  for (const agent of stopped.flatMap((name) => newestRecords(store, name))) {
    // Settle unfinished deliveries first, or their mail would stay in the harness's own queue.
    await recover(new Mailbox(store, agent.id), {
      env: withChanges(env, agent.variables),
      cwd: agent.directory,
    });
  }
  const left = withSurvivors(store, names);
  const removed = store.transaction(() => {
    const all = names.map((name) => {
      if (instanceOf(store, name) || left.has(name)) {
        throw refuse(
          "name-in-use",
          `${name} still has processes, so nothing was removed. Run \`hcom stop ${name}\`.`,
        );
      }
      return holdingsOf(store, name);
    });
    for (const holdings of all) forget(store, holdings);
    return all;
  });
  if (args.has("json")) printJson(removed);
  else for (const holdings of removed) print(line("removed", holdings));
}

function cutoffOf(typed: string): string {
  const [, count, unit] = /^(\d{1,5})([smhdw])$/.exec(typed.toLowerCase()) ?? [];
  if (unit) return new Date(Date.now() - Number(count) * UNIT_MS[unit]).toISOString();
  throw new UsageError("--older-than takes a number and a unit, such as 12h, 30d or 8w.");
}

export function prune(args: Args): void {
  args.expect(0);
  const [cutoff, isDryRun] = [cutoffOf(args.need("older-than")), args.has("dry-run")];
  using store = new Store(Deno.env.toObject());
  sweep(store);
  const stopped = currentRecords(store).map(({ name }) => name).filter((name) =>
    !instanceOf(store, name)
  );
  const left = withSurvivors(store, stopped);
  const rows = store.transaction(() =>
    stopped.map((name) => holdingsOf(store, name))
      .filter(({ last_active }) => last_active <= cutoff)
      .map((holdings) => {
        const kept = whyKept(store, holdings) ??
          (left.has(holdings.name) ? "it has left processes behind" : null);
        const removed = !kept && !isDryRun;
        if (removed) forget(store, holdings);
        return { ...holdings, removed, kept };
      })
  );
  if (args.has("json")) return printJson(rows);
  if (rows.length === 0) return tell("No agent has been stopped for that long.");
  for (const row of rows) {
    print(
      row.kept
        ? `${row.name}: kept, as ${row.kept}.`
        : line(isDryRun ? "would be removed" : "removed", row),
    );
  }
}
