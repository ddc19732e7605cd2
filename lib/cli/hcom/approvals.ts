/**
 * `hcom approvals` and `hcom approve`: list the requests that wait for an answer, and answer one.
 */
import {
  approve,
  type ApproveReason,
  type WaitingRequest,
  waitingRequests,
} from "../../ask/approve.ts";
import { card, howToAnswer } from "../../ask/card.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { isUuid } from "../../system/ids.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";

const WHY: Partial<Record<ApproveReason, string>> = {
  "request-unavailable":
    "No such request is waiting: it may have been answered, or have ended with its process. See the waiting ones with `hcom approvals`.",
  "choice-unavailable":
    "The request does not offer that choice. See its choices with `hcom approvals`.",
  "self-approval": "An agent cannot answer its own request. Answer from another terminal.",
  "person-only": "An agent cannot answer a request. Answer from a terminal of your own.",
  "several-requests": "That agent has several requests. See the id of each with `hcom approvals`.",
  "dialog-only": "Only the agent's own dialog takes this answer. Go there with `hcom attach NAME`.",
  "process-unseen":
    "The asking agent cannot be seen from here, so this could be its own command. Answer from outside any sandbox.",
};

function shown(request: WaitingRequest, colour: boolean): string {
  const { name, remedy } = request;
  const how = remedy ? `Only its own dialog takes the answer: ${remedy}` : howToAnswer(request);
  return `${card(name, request, colour)}\n${how}`;
}

export function approvals(args: Args): void {
  args.expect(0);
  using store = new Store(Deno.env.toObject());
  const waiting = waitingRequests(store);
  if (args.has("json")) return printJson(waiting);
  if (waiting.length === 0) return tell("No request is waiting.");
  const colour = Deno.stdout.isTerminal() && !Deno.noColor;
  print(waiting.map((request) => shown(request, colour)).join("\n\n"));
}

export async function answer(args: Args): Promise<number> {
  const [target, choiceId] = args.expect(1, 2);
  if (choiceId === undefined) {
    throw new UsageError("Name a choice, such as `once` or `deny`. `hcom approvals` lists them.");
  }
  const env = Deno.env.toObject();
  using store = new Store(env);
  const { id, requestId, status, reason } = await approve(store, target, choiceId, env);
  if (args.has("json")) {
    printJson({ v: 1, kind: "approval-disposition", id, requestId, status, reason });
  } else print(reason ? `${status}: ${reason}` : status);
  if (reason) tell(`hcom: ${WHY[reason]?.replace("NAME", isUuid(target) ? "NAME" : target)}`);
  if (status === "unknown") {
    tell("hcom: The answer is on record, but it may not have arrived. It will not be sent again.");
  }
  return status === "sent" ? 0 : 1;
}
