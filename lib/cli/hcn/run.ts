/** `hcn run`: gets one response from a harness. */
import type { PlanReason } from "../../harness/events.ts";
import type { Args } from "../../system/args.ts";
import { parseObject, utf8 } from "../../system/json.ts";
import { isBlank, readLines } from "../../system/lines.ts";
import { printJson, tell } from "../../system/output.ts";
import { Refusal } from "../../system/refusal.ts";
import { MAX_DECISION_BYTES } from "../../turn/approvals.ts";
import { Connection, type Plan } from "../../turn/connection.ts";
import { NO_ESCALATION, refusalEvents } from "../../turn/failure.ts";
import { planTurn } from "../../turn/plan.ts";
import { asJson, asProse, follow, reportCrash } from "../response.ts";
import { readRequest } from "./request.ts";

async function relayDecisions(turn: Connection): Promise<void> {
  let message = "Stdin ended, so no decision can arrive. Keep it open until `done`.";
  try {
    for await (const line of readLines(Deno.stdin.readable, MAX_DECISION_BYTES - 1)) {
      if (!isBlank(line)) turn.decide(parseObject(utf8.decode(line)));
    }
  } catch {
    message = `A decision is one line of UTF-8, of at most ${MAX_DECISION_BYTES} bytes.`;
  }
  turn.abort({ reason: "approval-channel-lost", message });
}

function start(plan: Plan): Connection {
  const turn = new Connection(plan);
  if (plan.rules.relay) relayDecisions(turn);
  return turn;
}

function reportRefusal(args: Args, refusal: Refusal<PlanReason>, planned: boolean): number {
  tell(`hcn: ${refusal.message}`);
  const events = args.has("json") ? refusalEvents(refusal, args.has("native-approvals")) : [];
  for (const event of events) {
    printJson(planned && event.kind === "done" ? { ...event, escalation: NO_ESCALATION } : event);
  }
  return planned ? 1 : 2;
}

export async function run(args: Args): Promise<number> {
  const relay = args.has("native-approvals");
  let plan: Plan | undefined;
  try {
    const request = await readRequest(args);
    plan = await planTurn(request, relay);
    // Check a fingerprint again just before the spawn, in case the session changed during planning.
    const final = request.fingerprint === undefined ? plan : await planTurn(request, relay);
    return await follow(() => start(final), args.has("json") ? asJson : asProse());
  } catch (error) {
    if (error instanceof Refusal) return reportRefusal(args, error, plan !== undefined);
    if (args.has("json") && !(error instanceof Deno.errors.BrokenPipe)) reportCrash(error, relay);
    throw error;
  }
}
