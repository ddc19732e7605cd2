/** Starts an `ask` in the way that fits the agent: in its UI if that runs, and else with none. */
import { type Changed, changesAnything } from "../agent/amend.ts";
import { whoCalls } from "../agent/identity.ts";
import { observe } from "../agent/liveness.ts";
import { currentRecord, instanceOf, needName } from "../agent/lookup.ts";
import type { Instance } from "../agent/model.ts";
import { settle } from "../agent/sweep.ts";
import type { Shell } from "../agent/target.ts";
import type { TurnEvent } from "../harness/events.ts";
import { partOf } from "../harness/registry.ts";
import { labelled } from "../mail/label.ts";
import { Mailbox } from "../mail/mailbox.ts";
import { whereItIs } from "../mail/report.ts";
import { send } from "../mail/send.ts";
import { ownIdentity } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import type { Abort } from "../turn/verdict.ts";
import { Ask, type Question } from "./ask.ts";
import { RunningAsk } from "./running.ts";

/** One response, from either kind of agent. */
export interface Asking extends Disposable {
  readonly instance: Instance;
  readonly changed?: Changed[];
  /** The response's events, ending with `done`. Call it once. */
  events(): AsyncIterable<TurnEvent>;
  abort(abort: Abort): void;
}

/** Refuses, with nothing sent, or gives the response to follow. */
export async function beginAsk(
  store: Store,
  typed: string,
  question: Question,
  shell: Shell,
): Promise<Asking> {
  const name = needName(store, typed);
  await settle(store, name);
  const row = instanceOf(store, name);
  const caller = whoCalls(store, shell.env);
  const isRunning = row?.mode === "tui" && !row.stopping && observe([row])[0].liveness === "live";
  if (changesAnything(shell.amendment ?? {}) && caller.isAgent) {
    throw refuse(
      "person-only",
      `Only the user may change ${name}'s settings. Leave the flags out.`,
    );
  }
  if (changesAnything(shell.amendment ?? {}) && isRunning) {
    throw refuse(
      "name-in-use",
      `${name} is running, so nothing was changed or sent. Change it in its UI, or run \`hcom stop ${name}\`.`,
    );
  }
  if (!isRunning && !caller.isAgent) return await Ask.reserve(store, name, question, shell);
  const agent = currentRecord(store, name);
  if (caller.principal === agent.id) {
    throw refuse(
      "invalid-message",
      `${name} cannot ask itself, as the answer would wait for this command.`,
    );
  }
  const draft = { to: [name], text: question.prompt };
  const { id, recipients: [recipient] } = await send(
    store,
    caller,
    draft,
    shell.env,
    ownIdentity(),
  );
  if (recipient.state !== "waiting") {
    throw refuse(
      "not-on-team",
      `The prompt has become message ${id}, which is ${whereItIs(store, recipient)}`,
    );
  }
  if (isRunning) {
    return new RunningAsk(store, row, id, question, await partOf(agent.tool, "conversation"));
  }
  // An agent asks a stopped agent. The prompt was stored as mail so that it counts against the
  // sender's rate. Take it back, and give it as the response's prompt, labelled as that agent's.
  const box = new Mailbox(store, agent.id);
  const stored = box.inState(["waiting"]).filter((mail) => mail.id === id);
  box.move(stored, "waiting", "dropped");
  return await Ask.reserve(
    store,
    name,
    { ...question, prompt: stored.map(labelled).join() },
    shell,
  );
}
