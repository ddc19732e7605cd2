/** The commands that schedule a reset, follow it and close it. */
import type { Ledger } from "../../foreman/ledger.ts";
import type { Reset } from "../../foreman/model.ts";
import { abandon, reconcile } from "../../reset/recovery.ts";
import { schedule } from "../../reset/schedule.ts";
import { statusOf } from "../../reset/status.ts";
import { refuse } from "../../system/refusal.ts";
import type { Context, Reply } from "./context.ts";

async function reply(ledger: Ledger, reset: Reset, more: object = {}): Promise<Reply> {
  const status = await statusOf(ledger, reset);
  const { host_goal: goal, resume_prompt, error } = status;
  const lines = [
    `Reset ${status.stow} is ${status.status}${error ? ` (${error})` : ""}.`,
    goal.objective &&
    `Goal (${goal.phase}; remaining budget ${
      goal.remaining_budget ?? "unlimited"
    }): ${goal.objective}`,
    `Next: ${status.next}`,
    resume_prompt && `\nresume_prompt:\n${resume_prompt}`,
  ];
  return { json: { ...status, ...more }, summary: lines.filter(Boolean).join("\n") };
}

/** The foreman's records and the id of the reset that is meant: `--stow`, or else the newest. */
function chosen({ args, ledger: find }: Context): [Ledger, string] {
  args.expect(0);
  const ledger = find().bound();
  const stow = args.get("stow") ?? ledger.all("reset", 1)[0]?.id;
  if (stow === undefined) throw refuse("unknown_record", "This foreman has had no reset yet.");
  return [ledger, stow];
}

export async function reset({ args, env, store }: Context): Promise<Reply> {
  args.expect(0);
  if (!args.has("explicit-reset")) {
    throw refuse(
      "explicit_reset_required",
      "A reset discards this context. Pass --explicit-reset if that is intended.",
    );
  }
  const { ledger, reset, replayed } = await schedule(store, env, args.get("stow"));
  return reply(ledger, reset, { scheduled: true, replayed });
}

export function resetStatus(context: Context): Promise<Reply> {
  const [ledger, stow] = chosen(context);
  return reply(ledger, ledger.need("reset", stow));
}

export async function resetReconcile(context: Context): Promise<Reply> {
  const outcome = context.args.need("outcome") === "failed" ? "failed" : "delivered";
  const [ledger, stow] = chosen(context);
  const { reset, replayed } = await reconcile(ledger, stow, outcome);
  return reply(ledger, reset, { replayed });
}

export async function resetAbandon(context: Context): Promise<Reply> {
  const [ledger, stow] = chosen(context);
  const { reset, replayed } = await abandon(ledger, stow, context.args.has("gone"));
  return reply(ledger, reset, { replayed });
}
