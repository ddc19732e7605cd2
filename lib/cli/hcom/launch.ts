/** The commands that start a terminal UI. */
import { resumeOrRelaunch } from "../../agent/afresh.ts";
import { described } from "../../agent/amend.ts";
import { completeId } from "../../agent/id_prefix.ts";
import {
  adoption,
  downgrade,
  forking,
  type Intent,
  launching,
  type Naming,
  trackedResume,
} from "../../agent/intent.ts";
import { knownName, namesHolding, nearestName, needName } from "../../agent/lookup.ts";
import type { Instance, Profile } from "../../agent/model.ts";
import { checkName, checkTag, displayName } from "../../agent/names.ts";
import { agentNamed } from "../../agent/views.ts";
import { launchHere, launchInWindow } from "../../live/launch.ts";
import type { Departure } from "../../live/supervise.ts";
import { Args, flagName, UsageError } from "../../system/args.ts";
import { realFolder } from "../../system/files.ts";
import { print, tell } from "../../system/output.ts";
import { messageOf } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";
import { visibleLine } from "../../system/text.ts";
import { assertNoName, callerOf } from "./caller.ts";
import { LAUNCH_FLAGS } from "./flags.ts";

const PATIENCE_MS = 10_000;
const NOT_READY: Record<string, string> = {
  dialog: "It waits for you in a dialog. ",
  silent: "It has started, but has not reported yet. ",
};

/** One launch that fails must not cut the others off in mid-start. */
async function together(launches: Promise<number>[]): Promise<number> {
  const failures = (await Promise.allSettled(launches)).flatMap((one) =>
    one.status === "rejected" ? [one.reason] : []
  );
  for (const error of failures.slice(0, -1)) tell(`hcom: ${messageOf(error)}`);
  if (failures.length > 0) throw failures.at(-1);
  return Math.max(...await Promise.all(launches));
}

function lastingOf(args: Args): Partial<Profile> {
  const mark = args.get("reset-at")?.toLowerCase().replace(/^(\d+)k$/, "$1000");
  // A small bare number is more likely a share that lacks its sign.
  if (mark !== undefined && !/^(off|([1-9]\d?)(\.\d+)?%|[1-9]\d{2,8})$/.test(mark)) {
    throw new UsageError(
      "--reset-at takes a share below 100%, such as 70%; 100 tokens or more, such as 150k; or off.",
    );
  }
  return {
    ...(args.has("team") && { team: 1 }),
    ...(mark && { resetAt: mark === "off" ? null : mark, resetOff: null }),
  };
}

function namingOf(args: Args): Naming {
  const [name, tag] = [args.get("as"), args.get("tag")];
  return {
    name: name === undefined ? name : checkName(name),
    tag: tag === undefined ? tag : checkTag(tag),
  };
}

function summary({ name, principal, origin }: Instance, { claim, saved }: Intent): string {
  const lead = saved?.isCleared
    ? "an empty conversation after "
    : claim.profile.basis
    ? "from "
    : "";
  const session = saved &&
    `${lead}session ${saved.id}, model ${
      saved.model ?? "not recorded"
    }, permissions ${saved.access}`;
  const who = `${displayName({ name, tag: claim.profile.tag })}: ${
    origin === "resumed" ? "" : "new "
  }principal ${principal}`;
  return visibleLine(session ? `${who}, ${session}` : who);
}

function departed({ code, survivors }: Departure): number {
  if (survivors.length > 0) {
    tell(
      `hcom: processes that the agent started are still running: ${
        survivors.map(({ pid }) => pid).join(", ")
      }.`,
    );
  }
  return code ?? 1;
}

async function carryOut(
  store: Store,
  planned: Intent,
  args: Args,
  inWindow = args.has("terminal"),
): Promise<number> {
  const { claim } = planned;
  const intent = {
    ...planned,
    claim: { ...claim, profile: { ...claim.profile, ...lastingOf(args) } },
  };
  const { name, origin } = intent.claim;
  const earlier = name !== undefined && origin !== "resumed" && origin !== "downgraded" &&
    agentNamed(store, name);
  if (earlier && earlier.status === "inactive" && earlier.resumable) {
    tell(
      `hcom: the name ${name} passes to a new agent. The old one's session is ${earlier.session_id}.`,
    );
  }
  if (intent.saved?.doubt) tell(`hcom: ${intent.saved.doubt}`);
  for (const change of intent.changed ?? []) tell(`${name ?? "hcom"}: ${described(change)}`);
  if (!inWindow) {
    return departed(
      await launchHere(store, intent, (instance) => print(summary(instance, intent))),
    );
  }
  const [instance, state] = await launchInWindow(store, intent, { patienceMs: PATIENCE_MS });
  print(summary(instance, intent));
  tell(`${NOT_READY[state] ?? ""}To see it: hcom attach ${instance.name}`);
  return 0;
}

/** Takes hcom's own flags out of a command line that is otherwise the harness's. */
function divide(raw: readonly string[]): [own: string[], native: string[]] {
  const [own, native, left]: string[][] = [[], [], [...raw]];
  while (left.length > 0 && left[0] !== "--") {
    const name = flagName(left[0])?.slice(2) ?? "";
    const flag = Object.hasOwn(LAUNCH_FLAGS, name) ? LAUNCH_FLAGS[name] : undefined;
    (flag ? own : native).push(...left.splice(0, flag?.value && !left[0].includes("=") ? 2 : 1));
  }
  return [own, [...native, ...left]];
}

const MOST_AT_ONCE = 50;

function countOf(args: Args): number {
  const count = Number(args.get("count") ?? 1);
  if (!Number.isInteger(count) || count < 1 || count > MOST_AT_ONCE) {
    throw new UsageError(`Launch from 1 to ${MOST_AT_ONCE} agents at once.`);
  }
  if (count > 1 && args.has("as")) {
    throw new UsageError("Each agent needs a name of its own. Group them with --tag.");
  }
  return count;
}

export async function launch(_: Args, [harness, ...raw]: string[]): Promise<number> {
  const [own, native] = divide(raw);
  const args = await Args.parse(LAUNCH_FLAGS, own);
  args.expect(0);
  const env = Deno.env.toObject();
  const cwd = realFolder(args.get("dir") ?? ".");
  if (!cwd) throw new UsageError(`${(args.get("dir") ?? ".") || "An empty path"} is not a folder.`);
  const count = countOf(args);
  const intent = await launching(harness, native, { env, cwd }, namingOf(args));
  using store = new Store(env, { create: true });
  assertNoName(store, intent.prompt, (name) => `hcom resume ${name}`);
  const inWindow = args.has("terminal") || args.has("count");
  return await together(
    Array.from({ length: count }, () => carryOut(store, intent, args, inWindow)),
  );
}

async function resuming(store: Store, name: string, args: Args): Promise<Intent> {
  const shell = callerOf(args);
  if (args.has("as") || args.has("tag")) {
    throw new UsageError("A tracked resume keeps its name and tag; `hcom fork` takes new ones.");
  }
  if (args.has("fresh-principal")) return await downgrade(store, name, shell);
  // With no turn there is nothing to resume, unless it was lost or has been promised mail.
  const { unread_count, should_run } = agentNamed(store, name) ?? {};
  return await (unread_count || should_run
    ? resumeOrRelaunch(store, name, shell)
    : trackedResume(store, name, shell, {}));
}

export async function resume(args: Args): Promise<number> {
  const words = args.expect(1, Infinity);
  const shell = callerOf(args);
  using store = new Store(shell.env, { create: true });
  if (words.length > 2 || (words.length === 2 && words.every((word) => knownName(store, word)))) {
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
