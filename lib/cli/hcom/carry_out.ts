/** What a launch, a resume and a fork share: starting the planned UI, and telling the user. */
import { described } from "../../agent/amend.ts";
import type { Intent, Naming } from "../../agent/intent.ts";
import type { Instance, Profile } from "../../agent/model.ts";
import { checkName, checkTag, displayName } from "../../agent/names.ts";
import { agentNamed } from "../../agent/views.ts";
import { launchHere, launchInWindow } from "../../live/launch.ts";
import type { Departure } from "../../live/supervise.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, tell } from "../../system/output.ts";
import type { Store } from "../../system/store.ts";
import { visibleLine } from "../../system/text.ts";
import { throwFailures } from "./failures.ts";

const PATIENCE_MS = 10_000;
const NOT_READY: Record<string, string> = {
  dialog: "It waits for you in a dialog. ",
  silent: "It has started, but has not reported yet. ",
};

/**
 * Waits for every launch before it throws, so that one failure does not cut the others off. Returns
 * the highest exit code.
 */
export async function together(launches: Promise<number>[]): Promise<number> {
  throwFailures(await Promise.allSettled(launches));
  return Math.max(...await Promise.all(launches));
}

/** Reads `--team` and `--reset-at`, which stay with an agent across its resumes. */
function lastingOf(args: Args): Partial<Profile> {
  const mark = args.get("reset-at")?.toLowerCase().replace(/^(\d+)k$/, "$1000");
  // A number below 100 is refused, since it is probably a percentage without its sign.
  if (mark !== undefined && !/^(off|([1-9]\d?)(\.\d+)?%|[1-9]\d{2,8})$/.test(mark)) {
    throw new UsageError(
      "--reset-at takes a share below 100%, such as 70%; 100 tokens or more, such as 150k; or off.",
    );
  }
  const lasting: Partial<Profile> = args.has("team") ? { team: 1 } : {};
  if (mark === undefined) return lasting;
  return { ...lasting, resetAt: mark === "off" ? null : mark, resetOff: null };
}

export function namingOf(args: Args): Naming {
  const [name, tag] = [args.get("as"), args.get("tag")];
  return {
    name: name === undefined ? name : checkName(name),
    tag: tag === undefined ? tag : checkTag(tag),
  };
}

function summary({ name, principal, origin }: Instance, { claim, saved }: Intent): string {
  const identity = origin === "resumed"
    ? `principal ${principal}`
    : `a new agent (principal ${principal})`;
  const who = `${displayName({ name, tag: claim.profile.tag })}: ${identity}`;
  if (!saved) return visibleLine(who);
  let lead = "";
  if (saved.isCleared) lead = "an empty conversation after ";
  else if (claim.profile.basis) lead = "from ";
  const model = saved.model ?? "not recorded";
  return visibleLine(
    `${who}, ${lead}session ${saved.id}, model ${model}, permissions ${saved.access}`,
  );
}

/** Reports the processes that outlived the UI, and returns its exit code. */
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

/**
 * Starts the UI in a new window and returns, or runs it in this terminal until it ends. Returns the
 * exit code.
 */
export async function carryOut(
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
  const takesName = name !== undefined && origin !== "resumed" && origin !== "downgraded";
  const earlier = takesName ? agentNamed(store, name) : undefined;
  if (earlier?.status === "inactive" && earlier.resumable) {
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
