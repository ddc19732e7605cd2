import { whoCalls } from "../../agent/identity.ts";
import { currentRecord, instanceOf, needName, recordOf } from "../../agent/lookup.ts";
import type { AgentRecord } from "../../agent/model.ts";
import { sweep } from "../../agent/sweep.ts";
import type { Ledger } from "../../foreman/ledger.ts";
import type { Reset } from "../../foreman/model.ts";
import {
  abandonLaunched,
  finishLaunched,
  ledgerOf,
  openReset,
  scheduleLaunched,
} from "../../reset/launched.ts";
import { resetIfDue } from "../../reset/mark.ts";
import { asItStands } from "../../reset/recovery.ts";
import { isIntact, isWorking } from "../../reset/standing.ts";
import { hasWorker } from "../../reset/workers.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { REASONS } from "../../system/reasons.ts";
import { Refusal, refuse } from "../../system/refusal.ts";
import { onSignals } from "../../system/signals.ts";
import { Store } from "../../system/store.ts";
import { readInput } from "../input.ts";

const STEPS = [
  "Waiting for its turn to end, and for its handoff",
  "The handoff is saved. Waiting for it to rest, with no dialog or draft in the way",
  "Clearing the context",
  "Giving it the handoff",
];

function stepOf(ledger: Ledger, { id, stage }: Reset): number {
  return stage === "waiting"
    ? Number(ledger.find("stow", id) !== undefined)
    : stage === "clearing"
    ? 2
    : 3;
}

/** Shows each step, and returns the reset once its deliverer has ended. */
async function follow(ledger: Ledger, started: Reset): Promise<Reset> {
  const read = (): Reset =>
    asItStands(
      ledger.find("reset", started.id) ?? { ...started, status: "failed", error: "input_returned" },
    );
  let shown = stepOf(ledger, started) === 0 ? 0 : 1;
  return await ledger.store.until(() => {
    // A deliverer that is found gone may have recorded its success just before.
    const working = [read()].find(isWorking);
    const reset = working ?? read();
    for (; shown <= stepOf(ledger, reset); shown++) tell(`· ${STEPS[shown]}`);
    return !working && !isWorking(reset) && reset;
  }, { every: 500 }) ?? started;
}

function failure(store: Store, name: string, reset: Reset): Refusal {
  const reason = reset.error ?? "reset_ended";
  if (instanceOf(store, name)?.stopping !== 0) {
    return new Refusal(reason, `${name} has stopped. Bring it back with \`hcom resume ${name}\`.`);
  }
  const causes: Record<string, readonly string[]> = Object.assign(
    {},
    ...Object.values(REASONS).map(({ codes }) => codes),
  );
  const cause = reset.status === "abandoned"
    ? "It was abandoned"
    : causes[reason]?.[0] ?? "It failed";
  const next = isIntact(reset)
    ? `${name}'s context is as it was. Try again with \`hcom reset ${name}\`.`
    : `The handoff is kept, and the reset is stuck. Finish it with \`hcom reset ${name}\`.`;
  return new Refusal(reason, `${cause}. ${next}`);
}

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
  // The agent's turn cannot end while it waits for this command.
  if (isSelf) return report(started, "the reset is scheduled. End your turn now.");
  using _interrupt = onSignals(["SIGINT"], () => {
    tell(`hcom: the reset goes on. To call it off, run \`hcom reset ${name} --abandon\`.`);
    Deno.exit(130);
  });
  const ended = await follow(ledger, started);
  if (ended.status !== "delivered" && ended.status !== "reconciled") {
    throw failure(store, name, ended);
  }
  report(
    ended,
    `reset from session ${ended.origin.session}. \`hcom handoffs ${name} ${ended.id}\` prints its handoff.`,
  );
}

/** For the agent's launcher. */
export async function resetWhenDue(args: Args): Promise<void> {
  const env = Deno.env.toObject();
  using store = new Store(env);
  const agent = recordOf(store, args.expect(1)[0]);
  if (agent) await resetIfDue(store, agent, env);
}
