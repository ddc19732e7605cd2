/** Tells the person who ran `hcom reset` how the reset advances, and why it failed if it did. */
import { instanceOf } from "../../agent/lookup.ts";
import type { Ledger } from "../../foreman/ledger.ts";
import type { Reset } from "../../foreman/model.ts";
import { asItStands } from "../../reset/recovery.ts";
import { isIntact, isWorking } from "../../reset/standing.ts";
import { tell } from "../../system/output.ts";
import { REASONS } from "../../system/reasons.ts";
import { Refusal } from "../../system/refusal.ts";
import type { Store } from "../../system/store.ts";

const PROBE_MS = 250;

const STEPS = [
  "Waiting for its turn to end, and for its handoff",
  "The handoff is saved. Waiting for it to rest, with no dialog or draft in the way",
  "Clearing the context",
  "Giving it the handoff",
];

/** The index in `STEPS` that the reset has reached. */
function stepOf(ledger: Ledger, { id, stage }: Reset): number {
  if (stage === "waiting") return ledger.find("stow", id) === undefined ? 0 : 1;
  return stage === "clearing" ? 2 : 3;
}

/**
 * Shows each step, and returns the reset once its deliverer (the process that runs it) has ended.
 */
export async function followReset(ledger: Ledger, started: Reset, name: string): Promise<Reset> {
  const read = (): Reset =>
    ledger.find("reset", started.id) ?? { ...started, status: "failed", error: "input_returned" };
  let probedAt = performance.now();
  let shown = stepOf(ledger, started) === 0 ? 0 : 1;
  let hasToldOfDialog = false;
  return await ledger.store.until(() => {
    if (!hasToldOfDialog && instanceOf(ledger.store, name)?.activity?.state === "waiting") {
      tell(`· ${name} needs you first. See \`hcom approvals\`, or run \`hcom attach ${name}\`.`);
      hasToldOfDialog = true;
    }
    let reset = read();
    // Probing the deliverer at each of its own writes would only slow it down.
    if (performance.now() - probedAt >= PROBE_MS) {
      probedAt = performance.now();
      // A deliverer that is found gone may have recorded its success just after the row was read.
      if (!isWorking(asItStands(reset))) reset = asItStands(read());
    }
    for (; shown <= stepOf(ledger, reset); shown++) tell(`· ${STEPS[shown]}`);
    return isWorking(reset) ? undefined : reset;
  }, { every: PROBE_MS }) ?? started;
}

export function resetFailure(store: Store, name: string, reset: Reset): Refusal {
  const reason = reset.error ?? "reset_ended";
  if (instanceOf(store, name)?.stopping !== 0) {
    return new Refusal(reason, `${name} has stopped. Bring it back with \`hcom resume ${name}\`.`);
  }
  const causes: Record<string, readonly string[]> = Object.assign(
    {},
    ...Object.values(REASONS).map(({ codes }) => codes),
  );
  const cause = reset.status === "abandoned"
    ? "It was abandoned"
    : causes[reason]?.[0] ?? "It failed";
  const next = isIntact(reset)
    ? `${name}'s context is as it was. Try again with \`hcom reset ${name}\`.`
    : `The handoff is kept, and the reset is stuck. Finish it with \`hcom reset ${name}\`.`;
  return new Refusal(reason, `${cause}. ${next}`);
}
