/**
 * Delivers an agent's mail while its UI runs. Messages go in as parcels, each a batch with one
 * ticket. The courier records that it will send a parcel, tries once, and then records the outcome.
 */
import { advance } from "../agent/lifecycle.ts";
import { instanceByProcess, recordOf } from "../agent/lookup.ts";
import type { AgentRecord, Instance } from "../agent/model.ts";
import { resetState } from "../agent/resetting.ts";
import { QUIET_MS } from "../harness/follow_reports.ts";
import type { Attempt, Doorstep, InputBox, Obstacle } from "../harness/inbox.ts";
import type { WatchedRun } from "../harness/live.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import { inboundRule } from "../mail/admission.ts";
import { nextBatch } from "../mail/batch.ts";
import { parcelText } from "../mail/label.ts";
import { lockAsListener, lockMailbox } from "../mail/locks.ts";
import { forgetMessages, forgetOldMail, Mailbox } from "../mail/mailbox.ts";
import type { Mail, MailState } from "../mail/model.ts";
import { newTicket, readReceipt, writeReceipt } from "../mail/receipts.ts";
import { conclude, recall, verdictOf } from "../mail/settle.ts";
import { type Trail, trailOf } from "../mail/trail.ts";
import { Alarm } from "../system/alarm.ts";
import { attempt, isAlive } from "../system/process.ts";
import type { Store } from "../system/store.ts";
import type { Standing } from "./standing.ts";

/** The most waiting messages that are looked at for one parcel. */
const LOOKED_AT = 50;
/** How long after its receipt a parcel may take to show in the session. */
const SAVING_MS = 2000;
/** How often to look while mail waits for something that nothing announces, such as an empty box. */
const WAITING_MS = 500;

export class Courier {
  #store: Store;
  #instance: Instance;
  #harness: HarnessName;
  #standing: Standing;
  #box: Mailbox;
  #door: Doorstep;
  #alarm: Alarm;
  #obstacle: Obstacle | null = null;
  /** Messages up to this id go one to a parcel, because a batch that held them was refused. */
  #aloneUpTo = 0;
  /** The parcel that is on its way, and whether the turn that it went into has ended. */
  #sending: { trail: Trail; isAnswered: boolean } | undefined;

  constructor(
    store: Store,
    instance: Instance,
    harness: HarnessName,
    { run, standing, box }: { run: WatchedRun; standing: Standing; box: InputBox | undefined },
  ) {
    this.#store = store;
    this.#instance = instance;
    this.#harness = harness;
    this.#standing = standing;
    this.#box = new Mailbox(store, instance.principal);
    this.#alarm = new Alarm(run.signal);
    this.#door = {
      run,
      box,
      standing: () => standing.now,
      receipt: (ticket) => readReceipt(this.#box, ticket),
      note: (ticket, receipt) => writeReceipt(this.#box, ticket, receipt),
      hasArrived: () => this.#hasArrived(),
      until: (check, idleMs) => this.#until(check, idleMs),
    };
  }

  /** Call it when the standing, or the stored mail, may have changed. */
  wake(): void {
    this.#alarm.ring();
  }

  /** Runs until the UI has exited. A fault leaves the mail stored, and must not end the agent. */
  async run(): Promise<void> {
    using alarm = this.#alarm;
    attempt(() => forgetOldMail(this.#store, -1));
    while (!this.#door.run.signal.aborted) {
      if (await this.#deliverNext().catch(() => false)) continue;
      await alarm.next([], this.#obstacle ? WAITING_MS : QUIET_MS);
    }
  }

  get #agent(): AgentRecord {
    const agent = recordOf(this.#store, this.#instance.principal);
    if (agent) return agent;
    throw new Error("the agent's record is gone");
  }

  /** Returns whether any mail was settled. */
  async #deliverNext(): Promise<boolean> {
    const waiting = this.#box.inState(["waiting"], LOOKED_AT);
    if (waiting.length === 0) return this.#waitsFor(null);
    if (await this.#sortOut(waiting)) return true;
    const inbox = await partOf(this.#harness, "inbox");
    const row = instanceByProcess(this.#store, this.#instance.processId);
    if (!row || row.stopping) return false;
    if (await this.#hasListener()) return this.#waitsFor("turn");
    const obstacle = resetState(this.#store, row.principal, row)
      ? "reset"
      : this.#standing.obstacle();
    const goesAlone = waiting[0].id <= this.#aloneUpTo;
    const ready = nextBatch(waiting, this.#standing.isIdle);
    const batch = goesAlone ? ready.slice(0, 1) : ready;
    if (obstacle || batch.length === 0) return this.#waitsFor(obstacle ?? "turn");

    const ticket = newTicket();
    const [{ process, sender, text }] = batch;
    const isBare = process && !sender.isAgent && inbox.takesAsPrompt(text);
    const parcel = { ticket, text: isBare ? text : parcelText(batch, ticket), isPrompt: !!process };
    const way = await inbox.route(parcel, this.#door);
    if (typeof way === "string") return this.#waitsFor(way);
    this.#waitsFor(null);
    return await this.#deliver(batch, ticket, way) !== "waiting";
  }

  async #hasListener(): Promise<boolean> {
    using free = await lockAsListener(this.#box, 0);
    return free === undefined;
  }

  /**
   * Drops prompts whose `hcom ask` has exited, and holds or refuses other agents' mail if the
   * harness's settings now say so. Returns whether it did either.
   */
  async #sortOut(waiting: Mail[]): Promise<boolean> {
    const unasked = waiting.filter(({ process }) => process && !isAlive(process));
    if (unasked.length > 0) forgetMessages(this.#store, unasked.map(({ id }) => id));
    const foreign = waiting.filter(({ sender, released }) => sender.isAgent && !released);
    const rule = foreign.length > 0
      ? await inboundRule(this.#agent, this.#door.run.place.env)
      : "accept";
    if (rule !== "accept") this.#box.move(foreign, "waiting", rule === "hold" ? "held" : "refused");
    return unasked.length > 0 || rule !== "accept";
  }

  async #deliver(batch: Mail[], ticket: string, way: Attempt): Promise<MailState> {
    using lock = await lockMailbox(this.#box, 0);
    const { sessionId, sessionFile: location } = this.#agent;
    const id = sessionId ?? "";
    const conversation = await partOf(this.#harness, "conversation");
    const position = location ? conversation.position({ id, location }) : 0;
    const intent = { ticket, session: { id, location, position } };
    const trail = await trailOf(this.#harness, batch, intent);
    if (!lock || this.#standing.obstacle() || !this.#box.claim(batch, intent)) return "waiting";
    const sending = { trail, isAnswered: false };
    this.#sending = sending;
    const { run, receipt, hasArrived } = this.#door;
    const verdict = (): MailState => verdictOf(hasArrived(), receipt(ticket), !run.signal.aborted);
    // An error is ignored here, since the receipt shows how far the attempt got.
    await way().catch(() => {});
    if (!hasArrived()) await recall(this.#box, intent, this.#harness, run.place);
    // Wait for the turn to begin, so that whoever waits for this agent does not take it for idle.
    const isUnderWay = (): boolean =>
      hasArrived() && (sending.isAnswered || !this.#standing.isIdle);
    if (verdict() === "delivered" || verdict() === "unknown") {
      const deadline = performance.now() + SAVING_MS;
      await this.#until(() => isUnderWay() || performance.now() > deadline, SAVING_MS);
    }
    // A hook may have refused only one of several messages, so each then goes alone.
    const isSplit = verdict() === "refused" && batch.length > 1;
    if (isSplit) this.#aloneUpTo = Math.max(...batch.map(({ id }) => id));
    const state = isSplit ? "waiting" : verdict();
    if (state === "delivered" && batch[0].process && !sending.isAnswered) {
      this.#standing.answering();
    }
    conclude(this.#box, batch, ticket, state);
    return state;
  }

  #hasArrived(): boolean {
    if (!this.#sending) return false;
    const { trail } = this.#sending;
    const entries = attempt(() => trail.read(this.#agent)) ?? [];
    this.#sending.isAnswered ||= entries.some(({ kind }) => kind === "end");
    return trail.isFound;
  }

  async #until(check: () => boolean, idleMs: number): Promise<boolean> {
    const { signal, post } = this.#door.run;
    let busyAt = performance.now();
    while (!check()) {
      if (!this.#standing.isIdle) busyAt = performance.now();
      else if (performance.now() - busyAt >= idleMs) return false;
      if (signal.aborted) return false;
      const saved = this.#standing.now.session?.location;
      await this.#alarm.next(saved ? [post.receipts, saved] : [post.receipts], WAITING_MS / 2);
    }
    return true;
  }

  /** Stores what the mail is waiting for. Returns false, which says that no mail was settled. */
  #waitsFor(obstacle: Obstacle | null): false {
    if (obstacle !== this.#obstacle) advance(this.#store, this.#instance, { obstacle });
    this.#obstacle = obstacle;
    return false;
  }
}
