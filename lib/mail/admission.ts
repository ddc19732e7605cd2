/** Decides whether one agent's message may reach another. A message from the person always may. */
import { instanceOf } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import type { InboundRule } from "../harness/inbox.ts";
import { partOf, supports } from "../harness/registry.ts";
import { type Env, withChanges } from "../system/environment.ts";
import type { Store } from "../system/store.ts";
import { Mailbox } from "./mailbox.ts";
import type { MailState, Sender } from "./model.ts";

export const RATE = { messages: 30, minutes: 30 };

/**
 * Whether an agent takes other agents' mail. One that was launched with `--team` does. So does one
 * that joined, since it gets mail only when it chooses to run `hcom listen`.
 */
export function isOptedIn(store: Store, { id, name, team }: AgentRecord): boolean {
  const row = instanceOf(store, name);
  return team === 1 || (row?.principal === id && row.mode === "joined");
}

/** What the recipient's own harness is set to do with another agent's message. */
export async function inboundRule(agent: AgentRecord, env: Env): Promise<InboundRule> {
  const { tool, variables, directory: cwd, options } = agent;
  const inbox = supports(tool, "inbox") ? await partOf(tool, "inbox") : undefined;
  return inbox?.inboundRule?.({ env: withChanges(env, variables), cwd }, options) ?? "accept";
}

/**
 * Whether the sender seems caught in a loop: it has written to this principal too often, while
 * agents were also writing to the sender. The count starts afresh when the person releases mail.
 */
function isLooping(store: Store, from: string | null, to: string): boolean {
  const { sent, got } = store.get<{ sent: number; got: number }>(
    `SELECT sum(sender ->> 'principal' = ?1 AND principal = ?2 ) AS sent,
       sum(principal = ?1) AS got
     FROM messages INDEXED BY messagesOfAgents CROSS JOIN mail ON message = id
     WHERE sentAt > ?3 AND sender ->> 'isAgent' AND id > coalesce((
       SELECT max(message) FROM mail INDEXED BY mailReleased WHERE principal IN (?1, ?2) AND released
     ), 0)`,
    from,
    to,
    Date.now() - RATE.minutes * 60_000,
  ) ?? { sent: 0, got: 0 };
  return sent >= RATE.messages && got > 0;
}

/** The state in which a new message starts, for this recipient. */
export function firstState(
  store: Store,
  sender: Sender,
  recipient: AgentRecord | undefined,
  rule: InboundRule,
): MailState {
  if (!sender.isAgent || !recipient) return "waiting";
  if (rule === "refuse") return "refused";
  if (rule === "hold" || !isOptedIn(store, recipient)) return "held";
  // A new message must not overtake one from the same sender that is held or paused.
  const stopped = new Mailbox(store, recipient.id).inState(["held", "paused"])
    .find((mail) => mail.sender.principal === sender.principal);
  return stopped?.state ??
    (isLooping(store, sender.principal, recipient.id) ? "paused" : "waiting");
}
