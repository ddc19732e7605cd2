/** `hcom handoffs`: lists the notes that an agent's resets handed on, or prints one. */
import { currentRecord, needName } from "../../agent/lookup.ts";
import { ledgerOf } from "../../reset/launched.ts";
import { asItStands } from "../../reset/recovery.ts";
import type { Args } from "../../system/args.ts";
import { table } from "../../system/columns.ts";
import { age } from "../../system/dates.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";
import { visible } from "../../system/text.ts";

export function handoffs(args: Args): void {
  const [typed, wanted] = args.expect(1, 2);
  using store = new Store(Deno.env.toObject());
  const agent = currentRecord(store, needName(store, typed));
  const ledger = ledgerOf(store, agent);
  const rows = (ledger?.all("stow") ?? []).map(({ id, at, capture: text, handoff }) => {
    const reset = ledger?.find("reset", id);
    const session = handoff?.session ?? reset?.origin.session ?? null;
    return {
      id,
      at,
      author: handoff?.author ?? "agent",
      session,
      status: reset ? asItStands(reset).status : null,
      text,
    };
  });
  const one = wanted === "last" ? rows.at(-1) : rows.find(({ id }) => id === wanted);
  if (wanted !== undefined && !one) {
    throw refuse(
      "unknown_record",
      `${agent.name} has no such handoff. See \`hcom handoffs ${agent.name}\`.`,
    );
  }
  if (args.has("json")) return printJson(one ?? rows);
  if (one) return print(visible(one.text));
  if (rows.length === 0) {
    return tell(`${agent.name} has had no reset. Run one with \`hcom reset ${agent.name}\`.`);
  }
  print(table([
    ["ID", "AGE", "BY", "RESET", "FROM SESSION"],
    ...rows.map((
      { id, at, author, status, session },
    ) => [id, age(Date.now() - Date.parse(at)), author, status ?? "-", session ?? "-"]),
  ]));
}
