/** `hcom resume` and `hcom fork`: open a saved session in a terminal UI. */
import { resumeOrRelaunch } from "../../agent/afresh.ts";
import { completeId } from "../../agent/id_prefix.ts";
import { adoption, downgrade, forking, type Intent, trackedResume } from "../../agent/intent.ts";
import { knownName, namesHolding, nearestName, needName } from "../../agent/lookup.ts";
import { agentNamed } from "../../agent/views.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { assertNoName, callerOf } from "./caller.ts";
import { carryOut, namingOf, together } from "./carry_out.ts";

async function resuming(store: Store, name: string, args: Args): Promise<Intent> {
  const shell = callerOf(args);
  if (args.has("as") || args.has("tag")) {
    throw new UsageError("A tracked resume keeps its name and tag; `hcom fork` takes new ones.");
  }
  if (args.has("fresh-principal")) return await downgrade(store, name, shell);
  // An agent that never had a turn has no session to resume. It is launched afresh only if it has
  // unread mail or should be running.
  const { unread_count, should_run } = agentNamed(store, name) ?? {};
  return await (unread_count || should_run
    ? resumeOrRelaunch(store, name, shell)
    : trackedResume(store, name, shell, {}));
}

export async function resume(args: Args): Promise<number> {
  const words = args.expect(1, Infinity);
  const shell = callerOf(args);
  using store = new Store(shell.env, { create: true });
  // Two words are a name and a prompt, unless both are names.
  if (words.length > 2 || (words.length === 2 && words.every((word) => knownName(store, word)))) {
    // Words that look like a prompt, and not like more names, are refused as too many arguments.
    if (words.some((word) => /\s/.test(word)) || !knownName(store, words[1])) args.expect(1, 2);
    const names = new Set(words.map((word) => needName(store, word)));
    return await together(
      [...names].map(async (name) =>
        carryOut(store, await resuming(store, name, args), args, true)
      ),
    );
  }
  const [word, prompt] = words;
  assertNoName(store, prompt, (name) => `hcom resume ${name}`);
  const slip = prompt !== undefined && /^\w+$/.test(prompt) && nearestName(store, prompt);
  if (slip) {
    throw new UsageError(
      `${prompt} is close to a name, so it was not sent as a prompt.${slip} To send it, add a full stop.`,
    );
  }
  const typed = await completeId(store, word, shell.env);
  const name = knownName(store, typed);
  if (name === undefined) {
    const intent = await adoption(store, typed, shell, namingOf(args));
    for (const holder of namesHolding(store, typed)) {
      tell(
        `hcom: this adopts the session under a new principal. \`hcom resume ${holder}\` would keep ${holder}'s, once this one is stopped.`,
      );
    }
    return await carryOut(store, { ...intent, prompt }, args);
  }
  return await carryOut(store, { ...await resuming(store, name, args), prompt }, args);
}

export async function fork(args: Args): Promise<number> {
  const [word, prompt] = args.expect(1, 2);
  const shell = callerOf(args);
  using store = new Store(shell.env, { create: true });
  const typed = await completeId(store, word, shell.env);
  assertNoName(store, prompt, (name) => `hcom fork ${typed} --as ${name}`);
  const naming = namingOf(args);
  if (naming.name !== undefined && naming.name === knownName(store, typed)) {
    throw new UsageError("A fork needs a name of its own.");
  }
  return await carryOut(store, { ...await forking(store, typed, shell, naming), prompt }, args);
}
