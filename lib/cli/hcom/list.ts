/** `hcom list`: shows the running or the stopped agents, or one agent in detail. */
import { knownName, nearestName } from "../../agent/lookup.ts";
import { unreadOf } from "../../agent/unread.ts";
import {
  type Agent,
  agentNamed,
  principalIn,
  runningAgents,
  stoppedAgents,
  type Unresolved,
  withTag,
} from "../../agent/views.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { table } from "../../system/columns.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";
import { visibleLine } from "../../system/text.ts";
import { agentTable } from "./agent_table.ts";
import { currentScreen } from "./screen.ts";

function tableOf(agents: Agent[]): string {
  return agentTable(agents, currentScreen());
}

function showDetails(agent: Agent): void {
  const { principal, session_id, directory, pid } = agent;
  const details = { principal, session: session_id, folder: directory, pid };
  print(
    `${tableOf([agent])}\n\n${
      table(Object.entries(details).map(([name, value]) => [name, String(value || "-")]))
    }`,
  );
}

/** A terminal is redrawn in place. Anything else gets the list again whenever it differs. */
async function watch(store: Store, agents: () => Agent[], json: boolean): Promise<number> {
  const redraws = !json && Deno.stdout.isTerminal();
  let shown: string | undefined;
  await store.until(() => {
    const now = agents();
    const state = redraws ? tableOf(now) : JSON.stringify(now.map(withTag));
    if (state !== shown) {
      if (redraws) print(`\x1b[H\x1b[J${state}`);
      else print(json ? state : `${tableOf(now)}\n`);
    }
    shown = state;
    return false;
  }, { every: 1000 });
  return 0;
}

function showOne(
  store: Store,
  found: Agent | Unresolved | undefined,
  typed: string,
  json: boolean,
): number {
  if (!found) {
    throw refuse(
      "unknown-agent",
      `No agent has the name or principal ${typed}.${
        nearestName(store, typed)
      } See \`hcom list\` and \`hcom list --stopped\`.`,
    );
  }
  if (json) printJson(found);
  else if (found.status !== "unresolved") showDetails(found);
  else {
    tell(
      `hcom: no running agent has this principal (${found.reason}); it is bound to ${
        found.name ?? "no name"
      }.`,
    );
  }
  return !json && found.status === "unresolved" ? 1 : 0;
}

function showField(agent: Agent | Unresolved, field: string): number {
  const [, value] = Object.entries(agent).find(([key]) => key === field) ?? [];
  if (value === undefined) throw new UsageError(`The fields are ${Object.keys(agent).join(", ")}.`);
  print(typeof value === "string" ? visibleLine(value) : JSON.stringify(value));
  return 0;
}

/** A harness that is silent for longer than this has probably stopped to ask something. */
const START_MS = 3000;

/** The agents that should be running, but are not among the running ones in `agents`. */
function lostNames(store: Store, agents: Agent[]): string[] {
  if (!store.isCurrent) return [];
  const expected = store.all<{ name: string }>(
    "SELECT name, shouldRun, max(createdAt) FROM principals GROUP BY name HAVING shouldRun",
  );
  const running = agents.filter(({ status }) => status !== "inactive").map(({ name }) => name);
  return expected.map(({ name }) => name).filter((name) => !running.includes(name));
}

/** Follows the list with notes on lost agents, stuck resets and waiting mail. */
function tellWhatNeedsAttention(store: Store, agents: Agent[], listsStopped: boolean): void {
  const lost = listsStopped ? [] : lostNames(store, agents);
  if (lost.length > 0) tell(`Lost: ${lost.join(", ")}. Bring them back with \`hcom restore\`.`);
  for (const { name, reset, reset_off: why, status, activity, activity_since: since } of agents) {
    if (activity === "unknown" && since && Date.now() - Date.parse(since) > START_MS) {
      tell(`${name} has not reported, and may show a dialog. See with \`hcom attach ${name}\`.`);
    }
    if (reset === "stuck" && status === "active") {
      tell(
        `${name}'s reset is stuck. \`hcom reset ${name}\` finishes it, or with --abandon gives it up.`,
      );
    }
    if (why) tell(`${name}'s --reset-at is off. ${why}`);
  }
  if (agents.some(({ held_count, paused_count }) => held_count + paused_count > 0)) {
    tell("Some agents' mail waits for your word. See `hcom mail`.");
  }
  // The user's own mailbox has the empty principal.
  const own = unreadOf(store, "").waiting;
  if (own) tell(`You have mail (${own}). Read it with \`hcom listen\`.`);
}

export async function list(args: Args): Promise<number> {
  const [typed, field] = args.expect(0, 2) as (string | undefined)[];
  const [principal, json] = [args.get("principal"), args.has("json")];
  if (typed !== undefined && principal !== undefined) {
    throw new UsageError("Pass a name or --principal, not both.");
  }
  if (args.has("watch") && (typed ?? principal) !== undefined) {
    throw new UsageError("--watch shows every agent, and takes no name.");
  }
  if (args.has("watch") && args.has("names")) {
    throw new UsageError("Pass --watch or --names, not both.");
  }
  using store = new Store(Deno.env.toObject(), { create: args.has("watch") });
  if (principal !== undefined) {
    return showOne(store, principalIn(store, principal), principal, json);
  }
  if (typed !== undefined) {
    const name = knownName(store, typed);
    const found = name === undefined ? principalIn(store, typed) : agentNamed(store, name);
    return found && field !== undefined
      ? showField(found, field)
      : showOne(store, found, typed, json);
  }
  const current = (): Agent[] => args.has("stopped") ? stoppedAgents(store) : runningAgents(store);
  if (args.has("watch")) return await watch(store, current, json);
  const agents = current();
  if (json) printJson(agents.map(withTag));
  else if (args.has("names")) agents.map(withTag).forEach(({ name }) => print(name));
  else if (agents.length > 0) print(tableOf(agents));
  else {
    tell(
      args.has("stopped")
        ? "No agent has stopped."
        : "No agent is running. `hcom list --stopped` shows the others.",
    );
  }
  if (!json) tellWhatNeedsAttention(store, agents, args.has("stopped"));
  return 0;
}
