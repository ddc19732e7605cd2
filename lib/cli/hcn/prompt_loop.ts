/** `hcn session` for a person: each line is a prompt, read once the turn before it has ended. */
import type { SessionEvent } from "../../harness/events.ts";
import { isBlank, linesWithin } from "../../system/lines.ts";
import { draw, tell } from "../../system/output.ts";
import { platform } from "../../system/process.ts";
import { onSignals, STOP_SIGNALS } from "../../system/signals.ts";
import { decode } from "../../system/text.ts";
import { Connection, type Plan } from "../../turn/connection.ts";
import { MAX_PROMPT_MIB } from "../input.ts";
import { asProse } from "../response.ts";

/**
 * Returns the exit code. It is 1 if the session failed, and also if a turn failed while stdin was
 * not a terminal.
 */
export async function promptLoop(plan: Plan): Promise<number> {
  const isTyped = Deno.stdin.isTerminal();
  const limit = isTyped ? platform.maxTypedBytes : MAX_PROMPT_MIB * 1024 * 1024;
  const lines = linesWithin(Deno.stdin.readable, limit);
  const render = asProse();
  let state: "starting" | "reading" | "working" | "interrupted" = "starting";
  let options: string[] | undefined;
  let hasFailed = false;

  using _signals = onSignals(STOP_SIGNALS, (name) => {
    const isKey = name === "SIGINT" && isTyped;
    if (isKey && state === "working") {
      state = "interrupted";
      connection.order({ op: "interrupt" });
    } else if (isKey && state === "reading") connection.order({ op: "close" });
    else connection.abort({ reason: "stopped", message: `${name} stopped the session.` });
  });
  const connection = new Connection<SessionEvent>({ ...plan, isApart: isTyped });

  async function readPrompt(): Promise<void> {
    if (state === "reading") return;
    state = "reading";
    while (true) {
      if (isTyped) draw("> ");
      const { done, value: line } = await lines.next();
      if (done) return connection.order({ op: "close" });
      if (!line) {
        tell(
          `hcn: that line is longer than ${limit} bytes, and was not sent. Save it in a file, and name that.`,
        );
        continue;
      }
      if (isBlank(line)) continue;
      const typed = decode(line).replace(/\r$/, "");
      // A number picks one of the question's options.
      const picked = /^\s*\d+\s*$/.test(typed) ? options?.[Number(typed) - 1] : undefined;
      const text = picked || typed;
      state = "working";
      return connection.order({ op: options ? "answer" : "send", id: "typed", text });
    }
  }

  for await (const event of connection.events) {
    // A warning, or a turn that the harness begins by itself, can come while a line is awaited.
    const isAtPrompt = (): boolean => isTyped && state === "reading";
    if (isAtPrompt() && (event.kind === "warning" || event.kind === "turn")) draw("\n");
    await render(event);
    if (isAtPrompt() && (event.kind === "warning" || event.kind === "done")) draw("> ");
    if (event.kind === "closed") return event.cause === "clean" && !hasFailed ? 0 : 1;
    if (event.kind === "question") options = event.options;
    const isRejected = event.kind === "disposition" && event.reason !== undefined;
    if (event.kind === "disposition" && !isRejected) options = undefined;
    if (isRejected) tell(`· the prompt was not taken (${event.reason})`);
    hasFailed ||= !isTyped && (isRejected || event.kind === "failure");
    if (event.kind === "session" || event.kind === "done" || isRejected) readPrompt();
  }
  return 1;
}
