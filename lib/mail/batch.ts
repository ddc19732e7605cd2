/** Picks the waiting mail that goes in next, as one parcel. Pure. */
import type { Mail } from "./model.ts";

/** A parcel takes no further message past this size, so that it still fits a running turn. */
const PARCEL_CHARACTERS = 6000;
const LABEL_CHARACTERS = 150;

/**
 * The next parcel from `waiting`, which is oldest first. A prompt of `hcom ask` goes alone, and
 * only to an idle agent. While it waits, mail from other senders may pass it.
 */
export function nextBatch(waiting: readonly Mail[], isIdle: boolean): Mail[] {
  if (isIdle && waiting[0]?.process) return [waiting[0]];
  const batch: Mail[] = [];
  const asking = new Set<string>();
  let size = 0;
  for (const mail of waiting) {
    if (mail.process) asking.add(mail.sender.name);
    if (asking.has(mail.sender.name)) continue;
    size += mail.text.length + LABEL_CHARACTERS;
    if (batch.length > 0 && size > PARCEL_CHARACTERS) break;
    batch.push(mail);
  }
  return batch;
}
