/** Where an agent's files are, below the state folder. */
import type { Post } from "../harness/live.ts";
import { ifPresent } from "../system/files.ts";
import type { Store } from "../system/store.ts";
import { instanceOf } from "./lookup.ts";
import type { Instance } from "./model.ts";

/** A launch's private folder, for its plugin, its reports and its socket. */
export function runFolder(store: Store, processId: string): string {
  return `${store.folder}/run/${processId.slice(0, 8)}`;
}

/**
 * The file that a harness reports to. It has its own folder, since a watch on the launch's folder
 * would block on the FIFO there.
 */
export function reportFile(store: Store, processId: string): string {
  return `${runFolder(store, processId)}/reports/latest.json`;
}

/**
 * The receipts for an agent's mail. They outlive a launch, so that the next launch can settle a
 * delivery that was left open.
 */
export function receiptFolder(store: Store, principal: string): string {
  return `${store.folder}/receipts/${principal}`;
}

/** The files through which a launcher passes input and answers to its code inside the harness. */
export function postOf(store: Store, { processId, principal }: Instance): Post {
  const folder = runFolder(store, processId);
  return {
    parcel: `${folder}/post/parcel`,
    answer: `${folder}/post/answer`,
    bell: `${folder}/bell`,
    receipts: receiptFolder(store, principal),
  };
}

/**
 * Makes a launcher read the store now. A launcher watches only its reports folder, so that other
 * agents' writes to the store do not wake it.
 */
export function wakeLauncher(store: Store, processId: string): void {
  const path = `${runFolder(store, processId)}/reports/wake`;
  ifPresent(() => Deno.writeTextFileSync(path, "\n", { mode: 0o600 }));
}

/** Has this agent's launcher, if it has one, look at its mail and its reset. */
export function wake(store: Store, name: string): void {
  const row = instanceOf(store, name);
  if (row) wakeLauncher(store, row.processId);
}
