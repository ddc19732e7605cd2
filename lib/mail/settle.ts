/** Decides what came of an attempt to deliver, from its receipt and from the session itself. */
import { recordOf } from "../agent/lookup.ts";
import type { Receipt } from "../harness/inbox.ts";
import { partOf } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import { lockMailbox } from "./locks.ts";
import type { Mailbox } from "./mailbox.ts";
import type { Attempt, Mail, MailState } from "./model.ts";
import { discardReceipt, readReceipt, writeReceipt } from "./receipts.ts";
import { trailOf } from "./trail.ts";

/** Longer than a launcher takes to settle its last attempt. */
const HANDOVER_MS = 20_000;

/**
 * The state that mail has after an attempt. `isFound` says that the session has the parcel.
 * `isLive` says that the harness is still running, and so will save a parcel that it has taken in.
 */
export function verdictOf(
  isFound: boolean,
  receipt: Receipt | undefined,
  isLive: boolean,
): MailState {
  if (isFound || (receipt === "entered" && isLive)) return "delivered";
  if (receipt === undefined || receipt === "returned") return "waiting";
  return receipt === "refused" ? "refused" : "unknown";
}

/** Takes a parcel back from a queue that outlives the UI, unless it has arrived. */
export async function recall(
  box: Mailbox,
  { ticket, session }: Attempt,
  tool: string,
  place: Place,
): Promise<void> {
  if (!session || readReceipt(box, ticket) !== "queued") return;
  const { withdraw } = await partOf(tool, "inbox");
  if (await withdraw?.(ticket, session.id, place).catch(() => false)) {
    writeReceipt(box, ticket, "returned");
  }
}

/** Ends an attempt: saves the state that its mail has reached, and removes its receipt. */
export function conclude(
  box: Mailbox,
  batch: readonly Mail[],
  ticket: string,
  state: MailState,
): void {
  box.move(batch, "sending", state);
  discardReceipt(box, ticket);
}

/** Settles what a killed launcher or listener has left open. Call it only while no harness of the agent runs. */
export async function recover(box: Mailbox, place: Place): Promise<void> {
  if (box.inState(["sending"], 1).length === 0) return;
  using held = await lockMailbox(box, HANDOVER_MS);
  const agent = recordOf(box.store, box.principal);
  if (!held || !agent) return;
  const open = Map.groupBy(box.inState(["sending"]), ({ attempt }) => attempt?.ticket ?? "");
  for (const [ticket, batch] of open) {
    const { attempt } = batch[0];
    if (!attempt?.session) {
      conclude(box, batch, ticket, "unknown");
      continue;
    }
    await recall(box, attempt, agent.tool, place);
    const trail = await trailOf(agent.tool, batch, attempt);
    trail.read(agent);
    conclude(box, batch, ticket, verdictOf(trail.isFound, readReceipt(box, ticket), false));
  }
}
