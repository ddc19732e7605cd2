/** `hcom send`: stores a message for each recipient, in one step. Their launchers deliver it. */
import { record } from "../agent/events.ts";
import { wake } from "../agent/folders.ts";
import { recordOf } from "../agent/lookup.ts";
import { PERSON } from "../agent/names.ts";
import { total, unreadOf } from "../agent/unread.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { encode } from "../system/text.ts";
import { recipientsOf } from "./address.ts";
import { firstState, inboundRule } from "./admission.ts";
import { forgetOldMail, KEPT_DAYS } from "./mailbox.ts";
import type { MailState, Message, MessageIntent, Sender } from "./model.ts";

const MAX_MESSAGE_BYTES = 1_000_000;
const MAX_UNREAD = 1000;
export const INTENTS: readonly MessageIntent[] = ["request", "inform", "ack"];

/** A message to send. */
export type Draft = {
  text: string;
  /** Names, or `TAG-` for all with that tag. The `@` is optional. With none, every running agent. */
  to?: readonly string[];
  intent?: MessageIntent;
  /** The id of the message that this answers. */
  replyTo?: number;
  thread?: string;
  /** A name to sign with. It never hides that an agent is the sender. */
  from?: string;
};

/** A stored message, and where it is for each recipient. */
export type Sent = {
  id: number;
  recipients: { name: string; principal: string; state: MailState }[];
};

function checkShape({ text, intent, replyTo, thread, from }: Draft): void {
  const invalid = (message: string): Error => refuse("invalid-message", message);
  if (text.trim() === "") throw invalid("The message is empty. Put its text after --.");
  if (text.length > MAX_MESSAGE_BYTES || encode(text).length > MAX_MESSAGE_BYTES) {
    throw invalid("A message has at most 1 MB. Keep the bulk in a file, and name that.");
  }
  if (intent !== undefined && !INTENTS.includes(intent)) {
    throw invalid(`The intent is one of ${INTENTS.join(", ")}.`);
  }
  if (intent === "ack" && replyTo === undefined) {
    throw invalid("An ack names the message that it is for. Pass --reply-to ID.");
  }
  // The thread and the name appear unescaped in the heading that the model reads.
  if (
    ![thread, from].every((word) => word === undefined || /^[\p{L}\p{N}_.:/ -]{1,64}$/u.test(word))
  ) {
    throw invalid(
      "A thread or a --from name has 1 to 64 letters, digits, spaces or any of _ . : / -",
    );
  }
}

function answeredBy(store: Store, { replyTo }: Draft): Message | undefined {
  if (replyTo === undefined) return undefined;
  const message = store.get<Message>("SELECT * FROM messages WHERE id = ?", replyTo);
  if (message) return message;
  throw refuse(
    "invalid-message",
    `There is no message ${replyTo} from the last ${KEPT_DAYS} days. \`hcom events --type message\` shows their ids.`,
  );
}

/** The name that a program is given as a message's sender. An agent's is always its own. */
export function shownName({ name, alias, isAgent }: Sender): string {
  return isAgent ? name : alias ?? name;
}

/** Checks, addresses and stores a message. It takes the arguments of {@link prepareSend}. */
export async function send(...message: Parameters<typeof prepareSend>): Promise<Sent> {
  return (await prepareSend(...message))();
}

/**
 * Checks and addresses a message, and returns a function that stores it, which may be called inside
 * a transaction. With `asker`, the message is a prompt whose answer that process waits for.
 */
export async function prepareSend(
  store: Store,
  caller: Sender,
  draft: Draft,
  env: Env,
  asker?: ProcessId,
): Promise<() => Sent> {
  checkShape(draft);
  const { to = [], intent = null, replyTo = null, from } = draft;
  const sender = { ...caller, alias: from === caller.name ? undefined : from };
  const answered = answeredBy(store, draft);
  const thread = draft.thread ?? answered?.thread ?? null;
  const addressed = await Promise.all(
    recipientsOf(store, sender, to, { thread, answered }).map(async (principal) => {
      const agent = recordOf(store, principal);
      const rule = agent && sender.isAgent ? await inboundRule(agent, env) : "accept";
      return { principal, name: agent?.name ?? PERSON, agent, rule };
    }),
  );
  const storeIt = (): Sent => {
    const full = addressed.find(({ principal }) => total(unreadOf(store, principal)) >= MAX_UNREAD);
    if (full) {
      throw refuse(
        "mailbox-full",
        `${full.name} has ${MAX_UNREAD} unread messages, so nothing was sent. See \`hcom mail ${full.name}\`.`,
      );
    }
    const recipients = addressed.map(({ name, principal, agent, rule }) => ({
      name,
      principal,
      state: firstState(store, sender, agent, rule),
    }));
    const process = asker && recipients[0].state === "waiting" ? asker : null;
    const id = process
      ? record(store, recipients[0], "prompt", "stored", { by: sender.name })
      : record(store, { name: sender.name, principal: sender.principal ?? "" }, "message", "sent", {
        from: shownName(sender),
        sender_kind: sender.isAgent ? "agent" : "person",
        to: recipients.map(({ name }) => name),
        intent,
        reply_to: replyTo,
        thread,
      });
    const text = draft.text.replaceAll("\r\n", "\n").toWellFormed();
    store.insert("messages", {
      id,
      sentAt: Date.now(),
      sender,
      intent,
      replyTo,
      thread,
      process,
      text,
    });
    for (const { state, ...recipient } of recipients) {
      store.insert("mail", { message: id, principal: recipient.principal, state });
      if (state !== "waiting") {
        record(store, recipient, "mail", state, { message: id, from: sender.name });
      }
    }
    forgetOldMail(store, 100);
    return { id, recipients };
  };
  return () => {
    const sent = store.transaction(storeIt);
    for (const { name } of sent.recipients) wake(store, name);
    return sent;
  };
}
