/**
 * `hcom listen`: gives mail to a reader that fetches it. A reader that listens thereby accepts
 * other agents' mail.
 */
import type { Identity } from "../agent/identity.ts";
import { recordOf } from "../agent/lookup.ts";
import type { Env } from "../system/environment.ts";
import { newId } from "../system/ids.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { inboundRule } from "./admission.ts";
import { lockAsListener, lockMailbox } from "./locks.ts";
import { Mailbox } from "./mailbox.ts";
import type { Mail, MailState, MessageIntent } from "./model.ts";
import { shownName } from "./send.ts";

/** A message as a program gets it. */
export type Received = {
  id: number;
  from: string;
  sender_kind: "agent" | "person";
  text: string;
  intent: MessageIntent | null;
  reply_to: number | null;
  thread: string | null;
};

export function received({ id, sender, text, intent, replyTo, thread }: Mail): Received {
  const kind = sender.isAgent ? "agent" : "person";
  return {
    id,
    from: shownName(sender),
    sender_kind: kind,
    text,
    intent,
    reply_to: replyTo,
    thread,
  };
}

/** Gives `show` the mail that is there now, one message at a time. Returns whether there was any. */
export async function takeMail(
  box: Mailbox,
  env: Env,
  show: (mail: Mail) => void,
): Promise<boolean> {
  const states: MailState[] = ["waiting", "held"];
  if (box.inState(states, 1).length === 0) return false;
  const agent = recordOf(box.store, box.principal);
  const rule = agent ? await inboundRule(agent, env) : "accept";
  using lock = await lockMailbox(box, 0);
  if (!lock) return false;
  // An attempt with no session is a listener's. With the lock held here, that listener must have
  // been killed while it showed the mail.
  box.move(
    box.inState(["sending"]).filter(({ attempt }) => !attempt?.session),
    "sending",
    "unknown",
  );
  const taken = box.inState(states).filter(({ process, sender, released }) =>
    !process && (rule === "accept" || !sender.isAgent || released)
  );
  let wasShown = false;
  for (const mail of taken) {
    if (!box.claim([mail], { ticket: newId() })) continue;
    try {
      show(mail);
    } catch (error) {
      box.move([mail], "sending", error instanceof Deno.errors.BrokenPipe ? mail.state : "unknown");
      throw error;
    }
    box.move([mail], "sending", "delivered");
    wasShown = true;
  }
  return wasShown;
}

export function mailboxOf(store: Store, { principal }: Identity): Mailbox {
  if (principal !== null) return new Mailbox(store, principal);
  throw refuse("unknown-agent", "This agent has no name, and so no mail. Run `hcom start` first.");
}

/**
 * Whether the launcher has begun to put mail into the conversation. The model will see that mail
 * once the running tool call returns.
 */
export function isArriving(box: Mailbox): boolean {
  return box.inState(["sending"]).some(({ attempt, process }) => attempt?.session && !process);
}

/** Waits for mail, and shows all that is there then. Returns what ended the wait. */
export async function listen(
  box: Mailbox,
  env: Env,
  { within, signal }: { within: number; signal?: AbortSignal },
  show: (mail: Mail) => void,
): Promise<"shown" | "arriving" | "timeout"> {
  using _listening = await lockAsListener(box, 100);
  const ending = await box.store.until<"shown" | "arriving">(async () => {
    if (await takeMail(box, env, show)) return "shown";
    return isArriving(box) ? "arriving" : undefined;
  }, { within, signal, every: 1000 });
  return ending ?? "timeout";
}
