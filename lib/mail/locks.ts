/** The locks that keep launchers, listeners and resets from working on one mailbox at once. */
import { receiptFolder } from "../agent/folders.ts";
import { lockFile } from "../system/lock.ts";
import { dirname } from "../system/paths.ts";
import type { Mailbox } from "./mailbox.ts";

function lock(path: string, waitMs: number): Promise<Disposable | undefined> {
  Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return lockFile(path, waitMs);
}

/**
 * Whoever delivers mail holds this lock until the outcome is saved. Its holder therefore knows that
 * no other delivery is under way.
 */
export function lockMailbox(
  { store, principal }: Mailbox,
  waitMs: number,
): Promise<Disposable | undefined> {
  return lock(`${receiptFolder(store, principal)}.lock`, waitMs);
}

/** A listener holds this while it waits, so that a launcher leaves the mail to it. */
export function lockAsListener(
  { store, principal }: Mailbox,
  waitMs: number,
): Promise<Disposable | undefined> {
  return lock(`${receiptFolder(store, principal)}.listener`, waitMs);
}
