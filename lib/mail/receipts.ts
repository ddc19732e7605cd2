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

function textOf(box: Mailbox, ticket: string): Receipt | "" | undefined {
  return ifPresent(() => Deno.readTextFileSync(receiptPath(box, ticket)) as Receipt | "");
}

/**
 * For a verdict on mail. An empty file is still being written, or its writer has died. It counts as
 * `entering`, the receipt that proves the least.
 */
export function readReceipt(box: Mailbox, ticket: string): Receipt | undefined {
  const text = textOf(box, ticket);
  return text === "" ? "entering" : text;
}

/** For a caller that acts on `entering`. A file that is still being written counts as no receipt. */
export function readWholeReceipt(box: Mailbox, ticket: string): Receipt | undefined {
  return textOf(box, ticket) || undefined;
}

export function writeReceipt(box: Mailbox, ticket: string, receipt: Receipt): void {
  Deno.writeTextFileSync(receiptPath(box, ticket), receipt, { mode: 0o600 });
}

export function discardReceipt(box: Mailbox, ticket: string): void {
  remove(receiptPath(box, ticket));
}
