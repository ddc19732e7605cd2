/** Where an agent's files are, below the state folder. */
import type { Post } from "../harness/live.ts";
import { ifPresent } from "../system/files.ts";
import type { Store } from "../system/store.ts";
import type { Instance } from "./model.ts";

/** A launch's private folder, for its plugin, its reports and its socket. */
export function runFolder(store: Store, processId: string): string {
  return `${store.folder}/run/${processId.slice(0, 8)}`;
}

/** In a folder of its own, since a watch on the launch's folder would block on a FIFO there. */
export function reportFile(store: Store, processId: string): string {
  return `${runFolder(store, processId)}/reports/latest.json`;
}

/** A principal's receipts. They outlive a launch, since the next one settles what it left open. */
export function receiptFolder(store: Store, principal: string): string {
  return `${store.folder}/receipts/${principal}`;
}

export function postOf(store: Store, { processId, principal }: Instance): Post {
  const folder = runFolder(store, processId);
  return {
    parcel: `${folder}/post/parcel`,
    answer: `${folder}/post/answer`,
    bell: `${folder}/bell`,
    receipts: receiptFolder(store, principal),
  };
}

/** Has a launcher look at the state now. It watches only its reports, and so sleeps through other agents' news. */
export function wakeLauncher(store: Store, processId: string): void {
  const path = `${runFolder(store, processId)}/reports/wake`;
  ifPresent(() => Deno.writeTextFileSync(path, "\n", { mode: 0o600 }));
}
