/**
 * Gets mail into a running Codex UI, which has no channel for it, in one of three ways. During a
 * turn, a hook adds the mail to that turn. An idle UI gets a paste if its input box is free.
 * Otherwise the mail goes to the thread's queue, which leaves a draft alone but takes up to 10 s.
 */
import { RpcError } from "../../system/rpc_client.ts";
import { visible } from "../../system/text.ts";
import type { Attempt, Doorstep, Inbox, InputBox, Parcel } from "../inbox.ts";
import { offer, PATIENCE_MS, retract } from "../slot.ts";
import { enqueue, withdraw } from "./queue.ts";

/** Codex cuts a hook's text in the middle at about 10,000 bytes. */
const MOST_HOOK_BYTES = 9000;
/** An idle UI looks at its queue every 10 s. */
const QUEUE_MS = 25_000;

function byHook({ ticket, text }: Parcel, door: Doorstep): Attempt {
  const { parcel: slot, receipts } = door.run.post;
  const hasEnded = (): boolean => door.standing().activity?.state === "idle";
  return async () => {
    offer(slot, { receipt: `${receipts}/${ticket}`, text });
    await door.until(() => door.hasArrived() || hasEnded(), 0);
    // If the parcel is gone, a hook has taken it, but may not have written its receipt yet.
    if (!retract(slot) && !door.receipt(ticket)) door.note(ticket, "entering");
  };
}

function byPaste({ ticket, text }: Parcel, door: Doorstep, box: InputBox): Attempt {
  return async () => {
    door.note(ticket, "entering");
    // The leading space keeps the text from being a command, and the trailing one keeps its last
    // word from opening the file picker.
    if (await box.submit(` ${text.trim()} `)) await door.until(door.hasArrived, PATIENCE_MS);
    else door.note(ticket, "returned");
  };
}

function byQueue(parcel: Parcel, door: Doorstep, thread: string): Attempt {
  const { place } = door.run;
  const { turn: before } = door.standing();
  // Stop waiting if Escape has paused the queue, or if the person has left the thread, which would
  // then run the parcel unseen.
  const isStranded = (): boolean => {
    const { session, turn } = door.standing();
    return session?.id !== thread || (turn?.outcome === "interrupted" && turn.id !== before?.id);
  };
  return async () => {
    door.note(parcel.ticket, "queued");
    try {
      await enqueue(parcel, thread, place);
    } catch (error) {
      if (error instanceof RpcError) return door.note(parcel.ticket, "returned");
    }
    await door.until(() => door.hasArrived() || isStranded(), QUEUE_MS);
  };
}

export const inbox: Inbox = {
  // A paste would take a control character as a key, and the path of a picture as that picture.
  takesAsPrompt: (text) => visible(text) === text && !/\.(png|jpe?g|gif|webp)\W*$/i.test(text),

  async route(parcel, door) {
    const { activity, session, elsewhere } = door.standing();
    if (activity?.state !== "idle") {
      return new Blob([parcel.text]).size <= MOST_HOOK_BYTES ? byHook(parcel, door) : "turn";
    }
    if (!elsewhere && door.box && await door.box.isFree()) return byPaste(parcel, door, door.box);
    // A thread has a queue once it has a file.
    return session?.location ? byQueue(parcel, door, session.id) : "draft";
  },

  withdraw,
};
