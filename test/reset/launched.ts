/** What the tests of `hcom reset` share. */
import assert from "node:assert/strict";
import type { Lab } from "../lab/lab.ts";
import type { Pane } from "../lab/pane.ts";
import { settled } from "../mail/team.ts";
import { OPENING } from "./foreman.ts";

/** The start of the prompt that asks an agent for its handoff. */
export const ASKS_FOR_HANDOFF = "Your context is about to be reset";
export const OLD_WORDS = "words-of-the-old-context";

/** Gives luna a turn, so that she has a context to lose. */
export async function talk(pane: Pane, text = OLD_WORDS, name = "luna") {
  const before = pane.lab.model.turns(text).length;
  await pane.submit(text);
  await pane.lab.model.requests.find(() => pane.lab.model.turns(text).length > before);
  await settled(pane.lab, name);
}

/** Starts `hcom reset luna`. One that hangs is interrupted, so that its test fails with what it had said. */
export function reset(lab: Lab, ...flags: string[]) {
  const { child, done } = lab.spawn(["hcom", "reset", "luna", "--json", ...flags]);
  const timer = setTimeout(() => child.kill("SIGINT"), 45_000);
  return done.finally(() => clearTimeout(timer));
}

/** The requests that open with a continuation that has this text. */
export const continuations = (lab: Lab, text = "") =>
  lab.model.turns(OPENING).filter(({ prompt }) => prompt.includes(text));

/** Waits for the continuation with this handoff, and checks that it came once, into an empty context. */
export async function continued(lab: Lab, handoff: string) {
  const request = await lab.model.requests.find(({ prompt }) =>
    prompt.includes(OPENING) && prompt.includes(handoff)
  );
  await settled(lab, "luna");
  assert.equal(continuations(lab, handoff).length, 1, handoff);
  assert(!request.body.includes(OLD_WORDS), "the old context is still there");
  return request;
}
