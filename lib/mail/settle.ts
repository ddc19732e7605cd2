/** Decides what came of an attempt to deliver, from its receipt and from the session itself. */
import { dirname } from "node:path";
import { receiptFolder } from "../agent/folders.ts";
import { recordOf } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import type { Conversation, Entry } from "../harness/conversation.ts";
import type { Receipt } from "../harness/inbox.ts";
import { partOf } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import { ifPresent, remove } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import { lockFile } from "../system/lock.ts";
import type { Mailbox } from "./mailbox.ts";
import type { Attempt, Mail, MailState } from "./model.ts";

/** Longer than a launcher takes to settle its last attempt. */
const HANDOVER_MS = 20_000;

export function newTicket(): string {
  return newId().slice(-12);
}

function receiptPath({ store, principal }: Mailbox, ticket: string): string {
  return `${receiptFolder(store, principal)}/${ticket}`;
}

export function readReceipt(box: Mailbox, ticket: string): Receipt | undefined {
  const text = ifPresent(() => Deno.readTextFileSync(receiptPath(box, ticket)));
  // An empty file is being written, and no receipt says less than this one.
  return text === "" ? "entering" : text as Receipt | undefined;
}

export function writeReceipt(box: Mailbox, ticket: string, receipt: Receipt): void {
  Deno.writeTextFileSync(receiptPath(box, ticket), receipt, { mode: 0o600 });
}

export function discardReceipt(box: Mailbox, ticket: string): void {
  remove(receiptPath(box, ticket));
}

function lock(path: string, waitMs: number): Promise<Disposable | undefined> {
  Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return lockFile(path, waitMs);
}

/** Whoever takes mail out holds this until it is settled. So its holder knows that nobody else is at it. */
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

/** A harness may change the spaces of a prompt, and add to it. */
function gist(text: string): string {
  return text.replace(/\s+/g, "");
}

/** Follows an agent's session from the moment of an attempt, and finds the parcel in it. */
export class Trail {
  /** Whether the session has the parcel. */
  isFound = false;
  #isAnswered = false;
  #conversation: Conversation;
  #marks: string[];
  #session: Attempt["session"];

  /** `prompt` is a text that went in bare, and so without the ticket. An empty one takes the first prompt. */
  constructor(conversation: Conversation, { ticket, session }: Attempt, prompt?: string) {
    this.#conversation = conversation;
    this.#marks = prompt !== undefined ? [ticket, gist(prompt)] : [ticket];
    this.#session = session && { ...session };
  }

  /** The entries that follow the parcel, and are new since the last call. */
  read({ sessionId: id, sessionFile: location }: AgentRecord): Entry[] {
    // A session gets its file with its first turn, and a worktree moves it.
    if (this.#session?.id === id) this.#session.location = location;
    const entries = this.#readOn();
    if (this.isFound || id === null || this.#session?.id === id) return entries;
    // The person has left that conversation, and the parcel may have gone with them.
    this.#session = { id, location, position: 0 };
    return this.#readOn();
  }

  #readOn(): Entry[] {
    const session = this.#session;
    if (!session?.location) return [];
    const { id, location } = session;
    const { entries, position } = this.#conversation.since({ id, location }, session.position);
    session.position = position;
    const isParcel = (entry: Entry): boolean =>
      entry.kind === "prompt" && this.#marks.some((mark) => gist(entry.text).includes(mark));
    // A harness may record a prompt twice over.
    return entries.filter((entry) => {
      const isOwn = !this.#isAnswered && isParcel(entry);
      this.isFound ||= isOwn;
      this.#isAnswered ||= this.isFound && entry.kind !== "prompt";
      return this.isFound && !isOwn;
    });
  }
}

/** `isLive` says that the harness has outlived its receipt, and so will save what it has taken in. */
export function verdictOf(
  isFound: boolean,
  receipt: Receipt | undefined,
  isLive: boolean,
): MailState {
  if (isFound || (receipt === "entered" && isLive)) return "delivered";
  if (receipt === undefined || receipt === "returned") return "waiting";
  return receipt === "refused" ? "refused" : "unknown";
}

export async function trailOf(
  tool: string,
  [first]: readonly Mail[],
  attempt: Attempt,
): Promise<Trail> {
  return new Trail(
    await partOf(tool, "conversation"),
    attempt,
    first.process && first.text || undefined,
  );
}

/** Takes a parcel back from a queue that outlives the UI, unless it has arrived. */
export async function recall(
  box: Mailbox,
  { ticket, session }: Attempt,
  tool: string,
  place: Place,
): Promise<void> {
  if (!session || readReceipt(box, ticket) !== "queued") return;
  const { withdraw } = await partOf(tool, "inbox");
  if (await withdraw?.(ticket, session.id, place).catch(() => false)) {
    writeReceipt(box, ticket, "returned");
  }
}

export function conclude(
  box: Mailbox,
  batch: readonly Mail[],
  ticket: string,
  state: MailState,
): void {
  box.move(batch, "sending", state);
  discardReceipt(box, ticket);
}

/** Settles what a killed launcher or listener has left open. Call it only while no harness of the agent runs. */
export async function recover(box: Mailbox, place: Place): Promise<void> {
  if (box.inState(["sending"], 1).length === 0) return;
  using held = await lockMailbox(box, HANDOVER_MS);
  const agent = recordOf(box.store, box.principal);
  if (!held || !agent) return;
  const open = Map.groupBy(box.inState(["sending"]), ({ attempt }) => attempt?.ticket ?? "");
  for (const [ticket, batch] of open) {
    const { attempt } = batch[0];
    if (!attempt?.session) {
      conclude(box, batch, ticket, "unknown");
      continue;
    }
    await recall(box, attempt, agent.tool, place);
    const trail = await trailOf(agent.tool, batch, attempt);
    trail.read(agent);
    conclude(box, batch, ticket, verdictOf(trail.isFound, readReceipt(box, ticket), false));
  }
}
