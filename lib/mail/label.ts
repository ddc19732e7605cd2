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
 * Only the heading starts at the margin. So no line of the text can pass for another heading, a
 * command or a reset's continuation, and no character of it can act on a terminal.
 */
export function labelled({ id, sender, intent, replyTo, thread, text }: Message): string {
  const facts = [intent, replyTo && `in reply to ${replyTo}`, thread && `thread "${thread}"`];
  const heading = [`hcom message ${id} from ${origin(sender)}`, ...facts.filter(Boolean)].join(
    ", ",
  );
  return `[${heading}]\n> ${visible(text).replaceAll("\n", "\n> ")}`;
}

/** The ticket is made after the texts, so none of them can hold it. */
export function parcelText(messages: readonly Message[], ticket: string): string {
  return `${messages.map(labelled).join("\n")}\n[end of hcom mail ${ticket}]`;
}
