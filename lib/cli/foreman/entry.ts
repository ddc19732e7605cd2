/** foreman's commands. Programs get JSON, and a terminal gets a summary with the next step. */
import { Ledger } from "../../foreman/ledger.ts";
import { findLedger } from "../../foreman/owner.ts";
import { deliver } from "../../reset/deliver.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, printJson } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { visible } from "../../system/text.ts";
import type { Entry, Handler } from "../main.ts";
import type { Context, Reply } from "./context.ts";
import { hooks } from "./hooks.ts";
import { FOREMAN } from "./program.ts";
import { bindPane, event, hold, list, member, stow } from "./records.ts";
import { reset, resetAbandon, resetReconcile, resetStatus } from "./resets.ts";
import { show } from "./show.ts";

function present(args: Args, { json, summary }: Reply): void {
  if (args.has("json") || !Deno.stdout.isTerminal()) printJson(json);
  else print(visible(summary));
}

function withState(command: (context: Context) => Reply | Promise<Reply>, create = false): Handler {
  return async (args) => {
    const env = Deno.env.toObject();
    const named = { foreman: args.get("foreman"), pane: args.get("pane") };
    if (named.foreman !== undefined && named.pane !== undefined) {
      throw new UsageError("Pass --foreman or --pane, not both.");
    }
    using store = new Store(env, { create });
    present(args, await command({ args, env, store, ledger: () => findLedger(store, env, named) }));
  };
}

export const foreman: Entry = {
  program: FOREMAN,
  handlers: {
    bind: withState(bindPane, true),
    stow: withState(stow, true),
    list: withState(list),
    show: withState(show),
    member: withState(member),
    event: withState(event),
    hold: withState(hold),
    reset: withState(reset),
    "reset-status": withState(resetStatus),
    "reset-reconcile": withState(resetReconcile),
    "reset-abandon": withState(resetAbandon),
    hooks: async (args) => present(args, await hooks(args)),
    async deliver(args): Promise<void> {
      const [id, stow] = args.expect(2);
      using store = new Store(Deno.env.toObject());
      await deliver(new Ledger(store, id), stow);
    },
  },
  refusesOnStderr: true,
};
