/** `hcom reset`: starts, finishes or abandons the move of an agent's work to a fresh context. */
import { whoCalls } from "../../agent/identity.ts";
import { currentRecord, needName, recordOf } from "../../agent/lookup.ts";
import type { AgentRecord } from "../../agent/model.ts";
import { sweep } from "../../agent/sweep.ts";
import type { Reset } from "../../foreman/model.ts";
import {
  abandonLaunched,
  finishLaunched,
  ledgerOf,
  openReset,
  scheduleLaunched,
} from "../../reset/launched.ts";
import { resetIfDue } from "../../reset/mark.ts";
import { hasWorker } from "../../reset/workers.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { onSignals } from "../../system/signals.ts";
import { Store } from "../../system/store.ts";
import { readInput } from "../input.ts";
import { followReset, resetFailure } from "./reset_progress.ts";

/** The agent that is meant, and whether it is the caller. */
function meant(store: Store, typed: string | undefined): [AgentRecord, boolean] {
  const caller = whoCalls(store, Deno.env.toObject());
  if (typed === undefined && !(caller.isAgent && caller.principal)) {
    throw new UsageError("Name the agent.");
  }
  const agent = currentRecord(store, needName(store, typed ?? caller.name));
  if (!caller.isAgent || caller.principal === agent.id) return [agent, caller.isAgent];
  throw refuse(
    "person-only",
    `An agent resets only itself. The user can run \`hcom reset ${agent.name}\`.`,
  );
}

export async function reset(args: Args): Promise<void> {
  const [typed] = args.expect(0, 1) as (string | undefined)[];
  if (["note", "note-file", "abandon"].filter((flag) => args.has(flag)).length > 1) {
    throw new UsageError("Pass only one of --note, --note-file and --abandon.");
  }
  const text = args.has("note-file")
    ? await readInput("--note-file", args.need("note-file"), 1)
    : args.get("note");
  const env = Deno.env.toObject();
  using store = new Store(env);
  sweep(store);
  const [agent, isSelf] = meant(store, typed);
  const { name } = agent;
  const report = ({ id, status, origin, accepted }: Reset, sentence: string): void =>
    args.has("json")
      ? printJson({
        name,
        handoff: id,
        status,
        from_session: origin.session,
        session: accepted?.session ?? null,
      })
      : print(`${name}: ${sentence}`);

  const known = ledgerOf(store, agent);
  const open = openReset(known);
  if (args.has("abandon")) {
    if (!known || !open) {
      throw refuse(
        "unknown_record",
        `${name} has no reset under way. See \`hcom handoffs ${name}\`.`,
      );
    }
    await abandonLaunched(known, agent, open);
    return report(
      { ...open, status: "abandoned" },
      `the reset is abandoned. \`hcom handoffs ${name}\` has any handoff.`,
    );
  }
  if (open && text !== undefined) {
    throw refuse(
      "reset_unsettled",
      `${name} has a reset open, so this note was not taken. Finish it with \`hcom reset ${name}\`, or run \`hcom reset ${name} --abandon\`.`,
    );
  }
  const note = text === undefined
    ? undefined
    : { text, author: isSelf ? "agent" as const : "user" as const };
  const [ledger, started] = known && open
    ? [known, hasWorker(open) ? open : await finishLaunched(known, agent, open, env)]
    : await scheduleLaunched(store, agent, { env, note });
  // An agent that resets itself must not wait here, since the reset waits for its turn to end.
  if (isSelf) return report(started, "the reset is scheduled. End your turn now.");
  using _interrupt = onSignals(["SIGINT"], () => {
    tell(`hcom: the reset goes on. To call it off, run \`hcom reset ${name} --abandon\`.`);
    Deno.exit(130);
  });
  const ended = await followReset(ledger, started, agent.name);
  if (ended.status !== "delivered" && ended.status !== "reconciled") {
    throw resetFailure(store, name, ended);
  }
  report(
    ended,
    `reset from session ${ended.origin.session}. \`hcom handoffs ${name} ${ended.id}\` prints its handoff.`,
  );
}

/** `hcom reset-if-due`, which an agent's launcher runs to apply `--reset-at`. */
export async function resetWhenDue(args: Args): Promise<void> {
  const env = Deno.env.toObject();
  using store = new Store(env);
  const agent = recordOf(store, args.expect(1)[0]);
  if (agent) await resetIfDue(store, agent, env);
}
