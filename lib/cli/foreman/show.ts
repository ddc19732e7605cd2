/** `foreman show`: a stow (a saved handoff note), with the foreman's binding and open records. */
import { principalIn } from "../../agent/views.ts";
import { viewOf } from "../../foreman/stow.ts";
import { isCurrent, openHolds, pendingEvents } from "../../foreman/supervision.ts";
import { statusOf } from "../../reset/status.ts";
import type { Context, Reply } from "./context.ts";

function stowLines(stow: Awaited<ReturnType<typeof viewOf>> | undefined): string[] {
  if (!stow) return ["No stow yet. Next: foreman stow --record FILE"];
  return [
    `Stow ${stow.id} (${stow.reset_ready ? "ready" : "not ready"}): ${stow.capture}`,
    ...stow.unresolved_work.map((work) => `  unresolved: ${work}`),
    ...stow.gaps.map(({ missing, task, recovery }) =>
      `  gap: ${missing}, for ${task} (${recovery})`
    ),
    ...stow.required_reads.map(({ path, observation }) => `  read: ${path} (${observation})`),
  ];
}

export async function show({ args, store, ledger: find }: Context): Promise<Reply> {
  args.expect(0);
  const ledger = find();
  const id = args.get("stow") ?? args.get("id");
  const saved = id === undefined ? ledger.all("stow", 1)[0] : ledger.need("stow", id);
  const stow = saved && await viewOf(saved);
  const binding = !ledger.isBound && stow ? null : ledger.binding;
  const members = ledger.all("member").map((one) => ({
    ...one,
    agent: one.principal && (principalIn(store, one.principal) ?? null),
  }));
  const events = pendingEvents(ledger);
  const holds = openHolds(ledger).map((one) => ({ ...one, current: isCurrent(ledger, one) }));
  const statuses = await Promise.all(
    ledger.all("reset", 5).map((one) => statusOf(ledger, one)),
  );
  const resets = statuses
    .filter(({ route }) => route !== "done" && route !== "reset_again")
    .map(({ stow, status, next }) => ({ stow, status, next }));
  const lines = [
    binding
      ? `Foreman: ${binding.runtime} session ${binding.session} in pane ${
        binding.pane?.id ?? "none"
      }`
      : "No foreman is bound here.",
    ...stowLines(stow),
    ...members.map(({ id, status, task, agent }) =>
      `Member ${id} (${status})${agent ? `, agent ${agent.name}` : ""}: ${task ?? "no task given"}`
    ),
    ...events.map(({ id, member, note }) => `Pending event ${id} of ${member}: ${note}`),
    ...holds.map(({ id, kind, resume_condition }) =>
      `Open hold ${id} (${kind}), until: ${resume_condition}`
    ),
    ...resets.map(({ stow, status, next }) => `Reset ${stow} is ${status}. Next: ${next}`),
  ];
  return { json: { ...stow, binding, members, events, holds, resets }, summary: lines.join("\n") };
}
