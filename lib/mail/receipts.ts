/**
 * Reads and writes receipts. A receipt is a file that says how far one attempt to deliver got. It
 * is named after the ticket, which is the random id of that attempt.
 */
import { receiptFolder } from "../agent/folders.ts";
import type { Receipt } from "../harness/inbox.ts";
import { ifPresent, remove } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import type { Mailbox } from "./mailbox.ts";

export function newTicket(): string {
  return newId().slice(-12);
}

function receiptPath({ store, principal }: Mailbox, ticket: string): string {
  return `${receiptFolder(store, principal)}/${ticket}`;
}

export function readReceipt(box: Mailbox, ticket: string): Receipt | undefined {
  const text = ifPresent(() => Deno.readTextFileSync(receiptPath(box, ticket)));
  // An empty file is still being written. It counts as `entering`, the receipt that proves the
  // least.
  return text === "" ? "entering" : text as Receipt | undefined;
}

export function writeReceipt(box: Mailbox, ticket: string, receipt: Receipt): void {
  Deno.writeTextFileSync(receiptPath(box, ticket), receipt, { mode: 0o600 });
}

export function discardReceipt(box: Mailbox, ticket: string): void {
  remove(receiptPath(box, ticket));
}
