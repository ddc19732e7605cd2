/** Keeps a second writer out of a session that a harness has open, whoever started that harness. */
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import { refuse } from "../system/refusal.ts";

export async function assertClosed(harness: HarnessName, id: string, place: Place): Promise<void> {
  const holder = (await partOf(harness, "sessions")).holder?.(id, place);
  if (!holder) return;
  const who = holder.pid
    ? `Process ${holder.pid} (${harness})`
    : `A ${harness} process that cannot be seen from here`;
  throw refuse(
    "session-in-use",
    `${who} has session ${id} open. Quit it, or fork the session with \`hcom fork ${id}\`.`,
  );
}
