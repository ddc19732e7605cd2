/**
 * Gets and saves the handoff of `hcom reset`: one text for the next context, which the person or
 * the agent writes. It is stored as a stow.
 */
import { Reply, TURN_START_MS } from "../ask/reply.ts";
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset, Stow } from "../foreman/model.ts";
import type { Entry } from "../harness/conversation.ts";
import { partOf } from "../harness/registry.ts";
import type { LaunchedUi } from "../live/launched_ui.ts";
import { newTicket } from "../mail/receipts.ts";
import { Trail } from "../mail/trail.ts";
import { reasonOf, type Refusal, refuse } from "../system/refusal.ts";

const MAX_HANDOFF_CHARACTERS = 100_000;
const READ_MS = 100;
/** A prompt that has started no turn by then was blocked by a hook, or dropped. */
const START_MS = 10_000;

const REQUEST =
  "Your context is about to be reset. Reply now with your handoff, and do no other work. " +
  "It is all that the next context will know, so say: the task and its limits as the user gave them, " +
  "what is done, what is left, the very next step, open questions, and the files to read first.";

export function checkedNote(text: string): string {
  if (text.trim() !== "" && text.length <= MAX_HANDOFF_CHARACTERS) return text.trim();
  throw refuse(
    "handoff_failed",
    `A handoff has from 1 to ${MAX_HANDOFF_CHARACTERS} characters, so nothing was cleared. See \`hcom reset --help\`.`,
  );
}

export function saveHandoff(
  ledger: Ledger,
  id: string,
  text: string,
  handoff: Stow["handoff"],
): void {
  ledger.put("stow", {
    id,
    at: new Date().toISOString(),
    capture: checkedNote(text),
    unresolved_work: [],
    gaps: [],
    required_reads: [],
    handoff,
  });
}

function overtaken(): Refusal {
  return refuse("reset_overtaken", "The handoff was interrupted, so nothing was cleared.");
}

function isTyped(entry: Entry): boolean {
  return entry.kind === "prompt" && entry.isTyped === true;
}

/**
 * Has the agent write its handoff, as the answer to a prompt. That needs no tool, so it works in
 * any sandbox. `check` throws once the reset may not go on. Returns a function that tells whether
 * the agent has had a later prompt, which the handoff would not cover.
 */
export async function askForHandoff(
  ledger: Ledger,
  { id, origin }: Reset,
  ui: LaunchedUi,
  { submit, check, within }: {
    submit(text: string): Promise<void>;
    check(): Promise<void>;
    within: number;
  },
): Promise<() => boolean> {
  const conversation = await partOf(origin.runtime, "conversation");
  const ticket = newTicket();
  const location = ui.agent.sessionFile;
  const { state: stateBefore, turn: turnBefore } = ui.row.activity ?? {};
  if (stateBefore === "working") throw overtaken();
  const position = location ? conversation.position({ id: origin.session, location }) : 0;
  const trail = new Trail(conversation, {
    ticket,
    session: { id: origin.session, location, position },
  });
  await submit(`${REQUEST} (hcom reset ${ticket})`).catch(async (error) => {
    // A harness may refuse the request because the person's own prompt is on its way in.
    const hasOtherTurn = (): boolean => ui.row.activity?.turn !== turnBefore;
    const wasCrowdedOut = reasonOf(error) === "input_not_accepted" &&
      await ui.store.until(hasOtherTurn, { within: TURN_START_MS });
    throw wasCrowdedOut ? overtaken() : error;
  });
  const reply = new Reply();
  const answer: string[] = [];
  const submittedAt = performance.now();
  let ownTurn: string | undefined;
  let hasLaterPrompt = false;
  const readOn = (): void => {
    const entries = trail.read(ui.agent);
    hasLaterPrompt ||= entries.some(isTyped);
    for (const event of reply.read(entries)) if (event.kind === "message") answer.push(event.text);
  };
  await ui.store.until(async () => {
    await check();
    const { state, since = 0, turn, isOpen } = ui.row.activity ?? {};
    readOn();
    const idleMs = performance.now() - Math.max(submittedAt, since - performance.timeOrigin);
    if (state === "idle" && turn === turnBefore && idleMs > START_MS) {
      throw refuse(
        "input_not_accepted",
        "The request for a handoff started no turn. See whether a hook blocks it.",
      );
    }
    const isOver = state === "idle" && turn !== turnBefore;
    // With no answer yet, the turn that ended may be one of the person's, which this request waited for.
    if (isOver && answer.length > 0) ownTurn ??= turn;
    const patience = answer.length > 0 || isOpen ? conversation.lagMs + READ_MS : TURN_START_MS;
    if (isOver && Date.now() - since > patience) {
      reply.end(isOpen ? "interrupted" : "failed");
    }
    return isOver && reply.outcome;
  }, { within, every: READ_MS });
  // A harness drops the request if the person's own prompt gets in at the same moment.
  const wasCrowdedOut = !trail.isFound && location &&
    conversation.since({ id: origin.session, location }, position).entries.some(isTyped);
  if (wasCrowdedOut || reply.outcome?.status === "interrupted") throw overtaken();
  if (reply.outcome?.status !== "completed") {
    throw refuse(
      "handoff_failed",
      "The agent did not write its handoff, so nothing was cleared. Give one with --note.",
    );
  }
  saveHandoff(ledger, id, answer.join("\n\n"), {
    author: "agent",
    session: origin.session,
    location: ui.agent.sessionFile,
  });
  return () => {
    readOn();
    return hasLaterPrompt || ui.row.activity?.turn !== ownTurn;
  };
}
