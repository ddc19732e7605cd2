/** `hcom last`: an agent's newest answers, from its harness's own session. */
import { currentRecord, instanceOf, needName } from "../agent/lookup.ts";
import type { Entry } from "../harness/conversation.ts";
import { partOf, supports } from "../harness/registry.ts";
import { NoSuchSession } from "../harness/saved.ts";
import { locateSession } from "../settings/read.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";

/** An answer is what the model said last before a prompt or a turn's end, with no tool call after it. */
async function answersIn(newestFirst: AsyncIterable<Entry>, count: number): Promise<string[]> {
  const answers: string[][] = [];
  let parts: string[] | undefined = [];
  for await (const entry of newestFirst) {
    if (entry.kind === "message" && parts && entry.text.trim() !== "") {
      if (parts.unshift(entry.text) === 1) answers.unshift(parts);
    } else if (entry.kind === "tool" || entry.kind === "prompt" || entry.kind === "end") {
      if (answers.length >= count) break;
      parts = entry.kind === "tool" ? undefined : [];
    }
  }
  return answers.map((answer) => answer.join("\n\n"));
}

/** Oldest first. A conversation that has had no turn has none. */
export async function lastAnswers(
  store: Store,
  typed: string,
  count: number,
  env: Env,
): Promise<string[]> {
  const { name, tool, sessionId, sessionFile, variables, directory } = currentRecord(
    store,
    needName(store, typed),
  );
  if (!supports(tool, "conversation")) {
    throw refuse(
      "unsupported-harness",
      `${name} joined from ${tool}, whose answers hcom cannot read.`,
    );
  }
  const conversation = await partOf(tool, "conversation");
  const { state, since = 0 } = instanceOf(store, name)?.activity ?? {};
  const unsavedMs = state === "idle" ? since + conversation.lagMs - Date.now() : 0;
  // Some harnesses save an answer a moment after the turn ends, and give no sign when they have.
  if (unsavedMs > 0) {
    await new Promise((resolve) => setTimeout(resolve, Math.min(unsavedMs, conversation.lagMs)));
  }
  const place = { env: withChanges(env, variables), cwd: directory, everywhere: true };
  const session = sessionId && await locateSession(tool, sessionId, place, sessionFile)
    .catch((error) => error instanceof NoSuchSession ? undefined : Promise.reject(error));
  return session ? await answersIn(conversation.newestFirst(session), count) : [];
}
