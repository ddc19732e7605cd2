/** Says in words where a message is. */
import { instanceOf, recordOf } from "../agent/lookup.ts";
import { supports } from "../harness/registry.ts";
import type { Store } from "../system/store.ts";
import { RATE } from "./admission.ts";
import { OBSTACLES } from "./model.ts";
import type { Sent } from "./send.ts";

function whyWaiting(store: Store, name: string, principal: string): string | undefined {
  const row = instanceOf(store, name);
  if (
    principal === "" || !supports(recordOf(store, principal)?.tool, "tui") ||
    (row?.principal === principal && row.mode === "joined")
  ) {
    return "until it is read with `hcom listen`";
  }
  if (row?.principal !== principal || row.mode === "ask") return `until \`hcom resume ${name}\``;
  return row.obstacle ? `because ${OBSTACLES[row.obstacle]}` : undefined;
}

export function whereItIs(
  store: Store,
  { name, principal, state }: Sent["recipients"][number],
): string {
  const release = `The user can release it with \`hcom mail ${name} --release\`.`;
  switch (state) {
    case "waiting":
      return `waiting ${whyWaiting(store, name, principal) ?? "to go in"}`;
    case "held":
      return `held, as ${name} does not take other agents' mail. ${release}`;
    case "paused":
      return `paused, after ${RATE.messages} messages to ${name} in ${RATE.minutes} minutes. ${release}`;
    case "refused":
      return `refused by ${name}'s settings or hooks`;
    case "unknown":
      return "unknown: it may have arrived, and is not sent again";
    default:
      return state;
  }
}
