/** Works out whom a message is for. Each recipient is a principal, and never a later holder of its name. */
import {
  allInstances,
  currentRecord,
  currentRecords,
  knownName,
  needName,
  recordOf,
} from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import { PERSON } from "../agent/names.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { isOptedIn } from "./admission.ts";
import type { Message, Sender } from "./model.ts";

/** The agents that `@TAG-` means. */
export function tagged(store: Store, address: string): AgentRecord[] {
  const tag = address.replace(/^@|-$/g, "");
  const found = currentRecords(store).filter((agent) =>
    agent.tag?.toLowerCase() === tag.toLowerCase()
  );
  if (found.length > 0) return found;
  throw refuse(
    "unknown-agent",
    `No agent has the tag ${tag}. \`hcom list\` shows each as TAG-NAME.`,
  );
}

function principalsOf(store: Store, address: string, { principal: own }: Sender): string[] {
  const typed = address.replace(/^@/, "");
  if (typed.endsWith("-")) {
    return tagged(store, typed).map(({ id }) => id).filter((id) => id !== own);
  }
  if (typed.toLowerCase() === PERSON && knownName(store, typed) === undefined) return [""];
  return [currentRecord(store, needName(store, typed)).id];
}

function membersOf(store: Store, thread: string | null): string[] {
  return store.all<{ principal: string | null }>(
    `SELECT principal FROM messages JOIN mail ON message = id WHERE thread = ?1
     UNION SELECT sender ->> 'principal' FROM messages WHERE thread = ?1`,
    thread,
  ).flatMap(({ principal }) => principal ?? []);
}

/**
 * The principals that a message is for, where "" is the person. With no address, a reply goes to
 * the sender that it answers, a message in a thread goes to the thread's members, and any other
 * goes to the running agents.
 */
export function recipientsOf(
  store: Store,
  sender: Sender,
  to: readonly string[],
  { thread, answered }: { thread: string | null; answered?: Message },
): string[] {
  if (to.length > 0) return [...new Set(to.flatMap((typed) => principalsOf(store, typed, sender)))];
  const asker = answered?.sender.principal;
  if (typeof asker === "string" && asker !== sender.principal) return [asker];
  const members = membersOf(store, thread);
  const running = (): string[] =>
    allInstances(store).flatMap(({ principal }) => recordOf(store, principal) ?? [])
      .filter((agent) => !sender.isAgent || isOptedIn(store, agent)).map(({ id }) => id);
  return (members.length > 0 ? members : running()).filter((id) => id !== sender.principal);
}
