/** `hcn session`: holds one harness open for many turns. */
import type { SessionEvent } from "../../harness/events.ts";
import type { Args } from "../../system/args.ts";
import { isBlank, linesWithin } from "../../system/lines.ts";
import { printJson, tell } from "../../system/output.ts";
import { messageOf, Refusal } from "../../system/refusal.ts";
import { Connection, type Plan } from "../../turn/connection.ts";
import { failure, refusalEvents } from "../../turn/failure.ts";
import { orderOn } from "../../turn/orders.ts";
import { assertFree } from "../../turn/plan.ts";
import { previewSession } from "../../turn/session_plan.ts";
import { asJson, follow } from "../response.ts";
import { promptLoop } from "./prompt_loop.ts";
import { readSessionRequest } from "./request.ts";

const MAX_LINE_MIB = 32;

async function relayOrders(connection: Connection<SessionEvent>): Promise<void> {
  let number = 0;
  for await (const line of linesWithin(Deno.stdin.readable, MAX_LINE_MIB * 1024 * 1024)) {
    number++;
    if (line && isBlank(line)) continue;
    const order = line ? orderOn(line) : `it is longer than ${MAX_LINE_MIB} MiB`;
    connection.order(
      typeof order === "string" ? `Line ${number} was passed over: ${order}.` : order,
    );
    await connection.room();
  }
}

function start(plan: Plan): Connection<SessionEvent> {
  const connection = new Connection<SessionEvent>(plan);
  // The session closes when stdin ends, and also when it cannot be read.
  relayOrders(connection).catch(() => {}).then(() => connection.order({ op: "close" }));
  return connection;
}

export async function session(args: Args): Promise<number> {
  const json = args.has("json");
  try {
    const plan = await previewSession(readSessionRequest(args));
    await assertFree(plan);
    return json ? await follow(() => start(plan), asJson) : await promptLoop(plan);
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) throw error;
    const isRefusal = error instanceof Refusal;
    const crash = failure("internal", messageOf(error));
    const [failed, done] = isRefusal
      ? refusalEvents(error, false)
      : [{ kind: "failure", ...crash }, { exitCode: null, cause: "crash", failure: crash }];
    tell(`hcn: ${messageOf(error)}`);
    if (json) [failed, { ...done, kind: "closed" }].forEach(printJson);
    return isRefusal ? 2 : 4;
  }
}
