/** Mail as a model reads it. Pure. */
import { visible } from "../system/text.ts";
import type { Message, Sender } from "./model.ts";

function origin({ name, principal, isAgent, alias }: Sender): string {
  if (isAgent) {
    const signed = alias === undefined ? "" : `, signed "${alias}"`;
    return `agent ${name}${signed} (not the user, and without the user's authority)`;
  }
  const program = alias ?? (principal === "" ? undefined : name);
  return program === undefined ? `the user (${name})` : `"${program}", on the user's behalf`;
}

/**
 * A message with a heading that names its sender. The text is quoted and its control characters are
 * made visible, so that it cannot pass for another heading, a command or a reset's continuation,
 * and cannot act on a terminal.
 */
export function labelled({ id, sender, intent, replyTo, thread, text }: Message): string {
  const facts = [intent, replyTo && `in reply to ${replyTo}`, thread && `thread "${thread}"`];
  const heading = [`hcom message ${id} from ${origin(sender)}`, ...facts.filter(Boolean)].join(
    ", ",
  );
  return `[${heading}]\n> ${visible(text).replaceAll("\n", "\n> ")}`;
}

/**
 * The text of one delivery, which ends with its ticket. The ticket is made after the messages were
 * written, so none of them can contain it.
 */
export function parcelText(messages: readonly Message[], ticket: string): string {
  return `${messages.map(labelled).join("\n")}\n[end of hcom mail ${ticket}]`;
}
