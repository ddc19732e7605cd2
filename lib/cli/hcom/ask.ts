/** `hcom ask`: gets one response from a named agent, and puts its approval requests to the user. */
import { described } from "../../agent/amend.ts";
import { chooseAnswer } from "../../agent/approvals.ts";
import { type Asking, beginAsk } from "../../ask/begin.ts";
import { card, howToAnswer } from "../../ask/card.ts";
import { hasKeyboard, Keyboard } from "../../ask/keyboard.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { printJson, tell } from "../../system/output.ts";
import { messageOf, reasonOf, Refusal, refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";
import { refusalEvents } from "../../turn/failure.ts";
import { MAX_SECONDS } from "../../turn/request.ts";
import { onePrompt } from "../input.ts";
import { asJson, asProse, follow, reportCrash } from "../response.ts";
import { assertNoName, callerOf } from "./caller.ts";
import { nextCommand } from "./next_command.ts";

async function converse(store: Store, asking: Asking, json: boolean): Promise<number> {
  const { name } = asking.instance;
  using keyboard = hasKeyboard()
    ? new Keyboard(name, (request, choice) => chooseAnswer(store, request, choice, "terminal"))
    : undefined;
  const render = json ? asJson : asProse();
  const response = { events: asking.events(), abort: asking.abort.bind(asking) };
  return await follow(() => response, async (event) => {
    await render(event);
    if (event.kind === "approval-disposition" || event.kind === "approval-cleared") {
      keyboard?.withdraw(event.requestId);
    }
    if (event.kind !== "approval-request") return;
    if (keyboard) keyboard.offer(event);
    else if (!json) tell(`${card(name, event, false)}\nWaiting for: ${howToAnswer(event)}`);
  });
}

export async function ask(args: Args): Promise<number> {
  const json = args.has("json");
  let reserved = false;
  try {
    const [typed, text] = args.expect(1, 2);
    const question = {
      timeoutSeconds: args.whole("timeout", MAX_SECONDS),
      inactivitySeconds: args.whole("inactivity-timeout", MAX_SECONDS),
      prompt: await onePrompt([text], args.get("prompt-file")),
    };
    if (question.prompt.trim() === "") throw new UsageError("The prompt is empty.");
    const caller = callerOf(args, true);
    using store = new Store(caller.env);
    assertNoName(store, text, (other) => `hcom ask ${other} PROMPT`);
    using asking = await beginAsk(store, typed, question, caller);
    reserved = true;
    for (const change of asking.changed ?? []) {
      tell(`${asking.instance.name}: ${described(change)}`);
    }
    const code = await converse(store, asking, json);
    if (code !== 0 && !json) tell(`Next: hcom last ${asking.instance.name}`);
    return code;
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) throw error;
    tell(`hcom: ${messageOf(error)}${error instanceof Refusal ? ` [${error.reason}]` : ""}`);
    const next = nextCommand(reasonOf(error), messageOf(error), ["ask", ...args.operands]);
    if (next) tell(`Next: ${next}`);
    if (reserved || !(error instanceof Refusal)) {
      if (json) reportCrash(error, true);
      return 4;
    }
    if (json) refusalEvents(refuse("invalid-option-value", error.message), true).forEach(printJson);
    return 2;
  }
}
