import { pendingApprovals } from "../../agent/approvals.ts";
import { sweep } from "../../agent/liveness.ts";
import { approve, type ApproveReason } from "../../ask/approve.ts";
import { card, howToAnswer } from "../../ask/card.ts";
import type { Args } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";

const WHY: Partial<Record<ApproveReason, string>> = {
  "request-unavailable":
    "The request is unknown, already answered, or ended with its process. `hcom approvals` shows the waiting ones by id.",
  "choice-unavailable":
    "The request does not offer that choice. `hcom approvals` shows its choices.",
  "self-approval": "An agent cannot answer its own request. Answer from another terminal.",
  "process-unseen":
    "The asking agent cannot be seen from here, so this could be its own command. Answer from outside any sandbox.",
};

export function approvals(args: Args): void {
  args.expect(0);
  using store = new Store(Deno.env.toObject());
  sweep(store);
  const waiting = pendingApprovals(store).filter(({ decisionId }) => decisionId === null);
  if (args.has("json")) {
    return printJson(
      waiting.map(({ request, name, principal }) => ({ ...request, name, principal })),
    );
  }
  if (waiting.length === 0) return tell("No request is waiting.");
  const colour = Deno.stdout.isTerminal() && !Deno.noColor;
  print(
    waiting.map(({ name, request }) => `${card(name, request, colour)}\n${howToAnswer(request)}`)
      .join("\n\n"),
  );
}

export async function answer(args: Args): Promise<number> {
  const [requestId, choiceId] = args.expect(2).map((word) => word.toLowerCase());
  const env = Deno.env.toObject();
  using store = new Store(env);
  const { id, status, reason } = await approve(store, requestId, choiceId, env);
  if (args.has("json")) {
    printJson({ v: 1, kind: "approval-disposition", id, requestId, status, reason });
  } else print(reason ? `${status}: ${reason}` : status);
  if (reason) tell(`hcom: ${WHY[reason]}`);
  if (status === "unknown") {
    tell("hcom: The answer is on record, but it may not have arrived. It will not be sent again.");
  }
  return status === "sent" ? 0 : 1;
}
