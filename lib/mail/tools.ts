/**
 * Carries out the tools of `--team`. They run outside the agent's sandbox, so the caller's identity
 * is never taken from a tool's input.
 */
import { whoCalls } from "../agent/identity.ts";
import { currentRecord, instanceOf, knownName, recordOf } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import { PERSON } from "../agent/names.ts";
import { runningAgents, stoppedAgents } from "../agent/views.ts";
import type { Env } from "../system/environment.ts";
import { asNumber, asText, type JsonObject } from "../system/json.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { labelled } from "./label.ts";
import { isArriving, takeMail } from "./listen.ts";
import { Mailbox } from "./mailbox.ts";
import type { MessageIntent } from "./model.ts";
import { whereItIs } from "./report.ts";
import { send } from "./send.ts";
import { WAIT_SECONDS } from "./team.ts";
import { standingOf } from "./wait.ts";

interface Call {
  store: Store;
  env: Env;
  agent: AgentRecord;
  input: JsonObject;
  signal?: AbortSignal;
}

export function callingTeammate(store: Store, env: Env): AgentRecord {
  const agent = recordOf(store, whoCalls(store, env).principal ?? "");
  if (agent?.team) return agent;
  throw refuse("not-on-team", "Only an agent that was launched with --team has these tools.");
}

function teammate(store: Store, typed: unknown): AgentRecord {
  const name = knownName(store, String(typed).replace(/^@/, ""));
  const agent = name === undefined ? undefined : currentRecord(store, name);
  if (agent?.team) return agent;
  throw refuse("not-on-team", "No teammate has that name. The list tool shows them.");
}

function list({ store, agent }: Call): string {
  const lines = [...runningAgents(store), ...stoppedAgents(store)]
    .filter(({ team, principal }) => team && principal !== agent.id)
    .map(({ name, tool, activity, directory }) =>
      `${name} (${tool}, in ${directory}): ${activity ?? "stopped"}`
    );
  return lines.join("\n") || "You have no teammates yet.";
}

async function write({ store, env, agent, input }: Call): Promise<string> {
  const to = input.to === PERSON ? PERSON : teammate(store, input.to).name;
  const { id, recipients: [recipient] } = await send(
    store,
    { name: agent.name, principal: agent.id, isAgent: true },
    {
      to: [to],
      text: asText(input.text) ?? "",
      intent: asText(input.intent) as MessageIntent | undefined,
      replyTo: asNumber(input.reply_to),
    },
    env,
  );
  return `Message ${id} to ${to} is ${whereItIs(store, recipient)}`;
}

async function wait({ store, env, agent, input, signal }: Call): Promise<string> {
  const awaited = input.name ? teammate(store, input.name) : undefined;
  const seconds = Math.min(asNumber(input.seconds) ?? WAIT_SECONDS.usual, WAIT_SECONDS.most);
  const box = new Mailbox(store, agent.id);
  const turn = instanceOf(store, agent.name)?.activity?.turn;
  return await store.until(async () => {
    const row = instanceOf(store, agent.name);
    // Nobody would read the result of a call whose turn has been stopped.
    if (!row || row.activity?.turn !== turn) return "The turn has ended.";
    // Delivery by the launcher is better, as it leaves a receipt. Mail is taken here only when the
    // launcher cannot add it to this turn.
    const shown: string[] = [];
    if (row.mode === "ask" || row.obstacle) {
      await takeMail(box, env, (mail) => shown.push(labelled(mail)));
    }
    if (shown.length > 0) return shown.join("\n");
    if (isArriving(box)) return "Mail has come. It follows this result.";
    const { state = "busy", name } = awaited ? standingOf(store, awaited) : {};
    const isMailDue = (): boolean =>
      box.inState(["waiting"]).some(({ process }) => !process && !row.obstacle);
    if (state === "busy" || isMailDue()) return false;
    return `${name} ${state === "waiting" ? "needs the user" : `is ${state}`}.`;
  }, { within: seconds * 1000, signal, every: 500 }) ?? `Nothing has come in ${seconds} seconds.`;
}

const TOOLS = new Map<unknown, (call: Call) => string | Promise<string>>([
  ["list", list],
  ["send", write],
  ["wait", wait],
]);

/** Runs a tool, and returns its result as text for the model. */
export async function callTool(name: unknown, call: Call): Promise<string> {
  const tool = TOOLS.get(name);
  if (tool) return await tool(call);
  throw refuse("invalid-message", `The tools are ${[...TOOLS.keys()].join(", ")}.`);
}
