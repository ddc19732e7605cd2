/** Finds a parcel (the text of one attempt to deliver) in an agent's session, and what follows it. */
import type { AgentRecord } from "../agent/model.ts";
import type { Conversation, Entry } from "../harness/conversation.ts";
import { partOf } from "../harness/registry.ts";
import type { Attempt, Mail } from "./model.ts";

/** Prompts are compared without their white space, since a harness may change it. */
function withoutSpaces(text: string): string {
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

  /**
   * `prompt` is the text to look for if the parcel went in as a plain prompt, with no ticket. An
   * empty text matches the first prompt that comes.
   */
  constructor(conversation: Conversation, { ticket, session }: Attempt, prompt?: string) {
    this.#conversation = conversation;
    this.#marks = prompt !== undefined ? [ticket, withoutSpaces(prompt)] : [ticket];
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
      entry.kind === "prompt" &&
      this.#marks.some((mark) => withoutSpaces(entry.text).includes(mark));
    // A harness may record a prompt twice, so every match before the answer counts as the parcel.
    return entries.filter((entry) => {
      const isOwn = !this.#isAnswered && isParcel(entry);
      this.isFound ||= isOwn;
      this.#isAnswered ||= this.isFound && entry.kind !== "prompt";
      return this.isFound && !isOwn;
    });
  }
}

export async function trailOf(
  tool: string,
  [first]: readonly Mail[],
  attempt: Attempt,
): Promise<Trail> {
  const prompt = first.process && first.text ? first.text : undefined;
  return new Trail(await partOf(tool, "conversation"), attempt, prompt);
}
