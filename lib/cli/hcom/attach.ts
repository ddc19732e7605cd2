/** `hcom attach`: takes the user to an agent's pane. */
import { needName, recordOf } from "../../agent/lookup.ts";
import { agentNamed } from "../../agent/views.ts";
import type { Args } from "../../system/args.ts";
import { refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";
import { openPane } from "../../terminal/open.ts";
import type { PaneAddress } from "../../terminal/terminal.ts";

function paneOf(store: Store, typed: string): PaneAddress {
  const name = needName(store, typed);
  const { status, pane: shown, principal = "", pid } = agentNamed(store, name) ?? {};
  if (status === "inactive") {
    throw refuse("no-pane", `${name} is not running. Bring it back with \`hcom resume ${name}\`.`);
  }
  const pane = shown && recordOf(store, principal)?.pane;
  if (pane) return pane;
  const who = pid ? `${name} (pid ${pid})` : name;
  throw refuse(
    "no-pane",
    `${who} runs in no pane. To give it one, run \`hcom stop ${name} && hcom resume ${name} --terminal tmux\`.`,
  );
}

export async function attach(args: Args): Promise<void> {
  const [typed] = args.expect(1);
  const env = Deno.env.toObject();
  using store = new Store(env);
  await openPane(paneOf(store, typed)).show(env);
}
