/**
 * Gives a prompt or a clear to a launched UI through Baton's code inside the harness. No keys are
 * sent, so the person's draft stays as it is.
 */
import { postOf } from "../agent/folders.ts";
import type { Parcel, Receipt } from "../harness/inbox.ts";
import { offer, retract } from "../harness/slot.ts";
import { Mailbox } from "../mail/mailbox.ts";
import { discardReceipt, newTicket, readWholeReceipt } from "../mail/receipts.ts";
import { exists } from "../system/files.ts";
import { refuse } from "../system/refusal.ts";
import { until } from "../system/wait.ts";
import { GuardedInput, type Sight, type Submission, type Typee } from "./input.ts";
import type { LaunchedUi } from "./launched_ui.ts";

/** A hook may take this long over a prompt. */
const RECEIPT_MS = 60_000;
const KEYS_MS = 3000;
const FIRST_KEYS_MS = 500;

export class KeylessInput extends GuardedInput {
  #ui: LaunchedUi;
  #keys: GuardedInput | undefined;
  #yields: () => boolean;

  /**
   * `keys` types the input when the code inside the harness may not submit it, as after Escape.
   * `yields` says whether the input must give way to the person's draft or interruption.
   */
  constructor(
    typee: Typee,
    ui: LaunchedUi,
    { keys, yields }: { keys?: GuardedInput; yields(): boolean },
  ) {
    super(typee);
    this.#ui = ui;
    this.#keys = keys;
    this.#yields = yields;
  }

  override async submit(submission: Submission, atRest: Sight): Promise<void> {
    const { text, clears, isFirst, isRetry, check, intend } = submission;
    // Type a first prompt if possible. A harness that takes keys adds its folder, its mode and its
    // skills only to a prompt that was typed.
    const leftover = isRetry ? text : "";
    const typable = isFirst && await this.#keys?.atRest(FIRST_KEYS_MS, () => {}, leftover);
    if (typable) return await this.#keys?.submit(submission, typable);
    const yields = this.#yields();
    await check(atRest);
    intend();
    const receipt = await this.#hand({
      ticket: newTicket(),
      text,
      isPrompt: true,
      clears,
      session: atRest.hint,
      yields,
    });
    if (receipt === "refused") {
      throw refuse("input_not_accepted", "The harness, or one of its hooks, refused the input.");
    }
    if (receipt !== "returned") return;
    const free = !yields && await this.#keys?.atRest(KEYS_MS, () => {});
    if (free) return await this.#keys?.submit(submission, free);
    throw refuse(
      "input_returned",
      "The agent takes nothing until you have given it a prompt, or emptied its input box.",
    );
  }

  /**
   * Offers the parcel and waits for its receipt. For a prompt, `entering` is enough, since the
   * reset's gate decides whether it is admitted.
   */
  async #hand(parcel: Parcel): Promise<Receipt | undefined> {
    const { store, row } = this.#ui;
    const box = new Mailbox(store, row.principal);
    const post = postOf(store, row);
    offer(post.parcel, parcel);
    if (exists(post.bell)) {
      using bell = Deno.openSync(post.bell, { read: true, write: true });
      bell.writeSync(Uint8Array.of(10));
    }
    const receipt = await until(async () => {
      const now = readWholeReceipt(box, parcel.ticket);
      const isPending = now === undefined || (now === "entering" && parcel.clears);
      if (!isPending) return now;
      // The look throws if the agent has ended, so that the wait ends with it.
      await this.look();
      return undefined;
    }, { within: RECEIPT_MS, every: 250, watch: post.receipts });
    discardReceipt(box, parcel.ticket);
    return retract(post.parcel) ? "returned" : receipt;
  }
}
