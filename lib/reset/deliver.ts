/** The deliverer: waits for the turn to end, clears the context, and gives the continuation once. */
import { THE_PERSON } from "../agent/identity.ts";
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { assertReady } from "../foreman/stow.ts";
import { assertAtRest } from "../foreman/supervision.ts";
import type { GoalKeeper, SessionServer } from "../harness/server.ts";
import type { GuardedInput, Sight } from "../live/input.ts";
import type { LaunchedUi } from "../live/launched_ui.ts";
import { lockMailbox } from "../mail/locks.ts";
import { Mailbox } from "../mail/mailbox.ts";
import { send } from "../mail/send.ts";
import { sha256 } from "../system/digest.ts";
import { isAlive } from "../system/process.ts";
import { reasonOf, refuse } from "../system/refusal.ts";
import { until } from "../system/wait.ts";
import type { Venue } from "../terminal/terminal.ts";
import { continuationOf, hasContinuation } from "./continuation.ts";
import { recordEnd } from "./ending.ts";
import { withoutEnvelope } from "./envelope.ts";
import { giveGoalBack, keeperOf, serverOf, transferOf } from "./goal.ts";
import { askForHandoff } from "./handoff.ts";
import { inputOf } from "./input.ts";
import { assertPinned } from "./pins.ts";
import { claim } from "./startup.ts";
import { clearCommand, launchedUi, venueOf } from "./venue.ts";

const LIMIT_MS = {
  turn: 1_800_000,
  /** A reset at the mark holds up the agent's mail, so it does not wait long for a person. */
  person: 3000,
  /** For the command that scheduled the reset to exit. */
  scheduler: 10_000,
  /** Replaces `acceptance` and `start` for a reset that goes through a launcher. */
  launched: 10_000,
  usualClear: 1000,
  clear: 60_000,
  acceptance: 60_000,
  start: 30_000,
  goalTurn: 1000,
};

/** What a delivery acts through. At most one of `server` and `keeper` is there to move a goal. */
interface Means {
  input: GuardedInput;
  server: SessionServer | undefined;
  keeper: GoalKeeper | undefined;
}

function assertDelivering({ status }: Reset): void {
  if (status !== "delivering") throw refuse("reset_ended", "The reset was closed meanwhile.");
}

class Delivery {
  #ledger: Ledger;
  #stow: string;
  #server: SessionServer | undefined;
  #keeper: GoalKeeper | undefined;
  #venue: Venue;
  #input: GuardedInput;
  /** Only for a reset that goes through the agent's launcher. */
  #ui: LaunchedUi | undefined;
  /** Whether a prompt has followed the agent's handoff, and would be lost. */
  #isHandoffStale = (): boolean => false;

  constructor(ledger: Ledger, stow: string, { input, server, keeper }: Means) {
    this.#ledger = ledger;
    this.#stow = stow;
    this.#input = input;
    this.#server = server;
    this.#keeper = keeper;
    this.#venue = venueOf(ledger.store, this.#reset);
    this.#ui = this.#reset.via ? launchedUi(ledger.store, this.#reset) : undefined;
  }

  async run(): Promise<void> {
    const { origin, accepted, host_goal: receipt } = this.#reset;
    // Taking the lock lets mail that is on its way go in first, and holding it keeps out the rest.
    using _mail = this.#ui &&
      await lockMailbox(new Mailbox(this.#ledger.store, this.#ui.agent.id), LIMIT_MS.turn);
    if (accepted) return await this.#finishAdmitted();
    if (this.#keeper) await transferOf(this.#keeper, this.#ledger, this.#stow).pause();
    if (this.#ui && !this.#ledger.find("stow", this.#stow)) await this.#getHandoff(this.#ui);
    await this.#pin();
    if (this.#server && receipt?.resume_status === "active") await this.#retireGoal(this.#server);
    const atRest = await this.#atRest();
    const isCleared = this.#reset.retried && atRest.hint !== origin.session;
    const cleared = isCleared ? atRest : await this.#clear(atRest);
    // A server's new session shows only with its first prompt, so the terminal still has the old one.
    const session = this.#server ? origin.session : cleared.hint;
    await this.#send("pasting", session, this.#reset.input ?? "", cleared);
    await this.#confirm();
    await this.#restoreGoal();
  }

  get #reset(): Reset {
    return this.#ledger.need("reset", this.#stow);
  }

  #save(changes: Partial<Reset>): void {
    this.#ledger.update("reset", this.#stow, (now) => {
      assertDelivering(now);
      return changes;
    });
  }

  #assertOwner(): void {
    const reset = this.#reset;
    assertDelivering(reset);
    if (!reset.retried && this.#ledger.binding.generation !== reset.origin.generation) {
      throw refuse("binding_changed", "The foreman was bound anew.");
    }
  }

  async #preflight(): Promise<void> {
    this.#assertOwner();
    const stow = this.#ledger.find("stow", this.#stow);
    if (stow) await assertReady(stow);
    assertAtRest(this.#ledger, this.#stow);
  }

  /**
   * Refuses if the context is not yet cleared and the person has used the agent meanwhile: with a
   * prompt after the handoff or, for a reset at the mark, by stopping a turn.
   */
  #assertNotOvertaken(): void {
    const { stage, at_mark } = this.#reset;
    const { state, isOpen } = this.#ui?.row.activity ?? {};
    const wasStopped = state === "idle" && isOpen;
    if (stage === "waiting" && (this.#isHandoffStale() || (at_mark && wasStopped))) {
      throw refuse(
        "reset_overtaken",
        "The agent has had, or was stopped in, another turn. Nothing was cleared.",
      );
    }
  }

  /** Waits until the agent is idle. A retry may find its own earlier text in the input box. */
  async #atRest(): Promise<Sight> {
    const { at_mark, stage, retried, input } = this.#reset;
    const leftover = {
      waiting: "",
      clearing: await clearCommand(this.#reset),
      pasting: input ?? "",
    };
    let workedAt = performance.now();
    const atRest = await this.#input.atRest(LIMIT_MS.turn, () => {
      this.#assertOwner();
      this.#assertNotOvertaken();
      if (this.#ui?.row.activity?.state === "working") workedAt = performance.now();
      if (at_mark && stage === "waiting" && performance.now() - workedAt > LIMIT_MS.person) {
        throw refuse("input_returned", "The person is using the agent.");
      }
    }, retried ? leftover[stage] : "");
    if (atRest) return atRest;
    throw refuse("pane_not_idle", "The pane did not come to rest.");
  }

  async #getHandoff(ui: LaunchedUi): Promise<void> {
    const atRest = await this.#atRest();
    this.#isHandoffStale = await askForHandoff(this.#ledger, this.#reset, ui, {
      submit: (text) => this.#send("waiting", this.#reset.origin.session, text, atRest),
      check: async () => {
        this.#assertOwner();
        await ui.look();
      },
      within: LIMIT_MS.turn,
    });
  }

  /**
   * Saves the pinned programs and the exact prompt before anything is cleared, so that the gate can
   * verify a recovery from any later failure.
   */
  async #pin(): Promise<void> {
    const foreground = await assertPinned(this.#reset, await this.#venue.look());
    const input = continuationOf(this.#ledger, { ...this.#reset, foreground });
    this.#save({ foreground, input, input_digest: await sha256(input) });
  }

  /** Takes away the session's goal, which would start one turn after another and never idle. */
  async #retireGoal(server: SessionServer): Promise<void> {
    const { origin, scheduler } = this.#reset;
    // An interrupt must not cut off the command that scheduled this.
    await until(() => !isAlive(scheduler), { within: LIMIT_MS.scheduler, every: 20 });
    using _lock = await this.#ledger.lock();
    await this.#preflight();
    await server.assertUnattended(origin.session, origin.cwd);
    await transferOf(server, this.#ledger, this.#stow).retire(LIMIT_MS.turn);
  }

  /** Submits `text`, checking before each keystroke that the records and the session are unchanged. */
  async #send(
    stage: Reset["stage"],
    session: string | undefined,
    text: string,
    atRest: Sight,
  ): Promise<void> {
    const before = this.#reset.stage;
    await this.#input.submit({
      text,
      isLong: stage !== "clearing",
      clears: stage === "clearing",
      isFirst: stage === "pasting",
      isRetry: Boolean(this.#reset.retried),
      intend: () => this.#save({ stage }),
      check: async ({ hint }) => {
        await this.#preflight();
        this.#assertNotOvertaken();
        // A pane whose session is on a server may have no hint, which is no sign of a change.
        const shown = this.#server ? hint ?? session : hint;
        if (shown !== session) {
          throw refuse("native_hint_changed", "The pane shows another session.");
        }
      },
    }, atRest).catch((error) => {
      // The harness returned the input unused, so the reset is still at its earlier stage.
      if (reasonOf(error) === "input_returned") this.#save({ stage: before });
      throw error;
    });
  }

  /** Clears the context, and returns once the agent is idle in its new session. */
  async #clear(atRest: Sight): Promise<Sight> {
    const { origin, host_goal: receipt } = this.#reset;
    // The gate refuses to retire a goal that has changed, so check that before the context is lost.
    if (receipt?.phase === "prepared") await this.#server?.assertGoalUnchanged(receipt);
    if (this.#keeper) {
      await transferOf(this.#keeper, this.#ledger, this.#stow).retire(LIMIT_MS.turn);
    }
    const before = await this.#server?.loaded();
    const sight = this.#server || this.#keeper ? await this.#input.look() : atRest;
    await this.#send("clearing", origin.session, await clearCommand(this.#reset), sight);
    const ui = this.#server ? undefined : this.#ui;
    // Wait for the launcher's report first. That is cheap, while each look slows the clear down.
    await ui?.store.until(() => ui.row.sessionId !== origin.session, {
      within: LIMIT_MS.usualClear,
    });
    const isNew = async ({ hint }: Sight): Promise<boolean> =>
      this.#server
        ? await this.#server.hasFreshSession(before ?? [], origin.cwd)
        : hint !== undefined && hint !== origin.session;
    const cleared = await this.#input.until(
      LIMIT_MS.clear,
      async (sight) => sight.idle && sight.box === "" && await isNew(sight),
    );
    if (cleared) {
      const settled = this.#venue.flickers
        ? await this.#input.atRest(LIMIT_MS.clear, () => this.#assertOwner())
        : cleared;
      if (settled && settled.hint === cleared.hint) return settled;
    }
    throw refuse("clear_not_confirmed", "No new session came to rest after the clear.");
  }

  /** Refuses unless the gate admits the continuation and the agent starts a turn on it. */
  async #confirm(): Promise<void> {
    const acceptanceMs = this.#ui ? LIMIT_MS.launched : LIMIT_MS.acceptance;
    await this.#input.unlessBlocked(acceptanceMs, () => this.#reset.accepted !== null);
    const session = this.#reset.accepted?.session;
    if (session === undefined) {
      throw refuse("input_not_accepted", "The hook did not admit the continuation.");
    }
    if (this.#ledger.binding.session !== session) {
      throw refuse("binding_changed", "The binding is not the admitted session.");
    }
    // An admitted prompt is still blocked if the gate then dies, or if another hook refuses it.
    const ui = this.#ui;
    const started = await this.#input.unlessBlocked(
      ui ? LIMIT_MS.launched : LIMIT_MS.start,
      (sight) => ui ? hasContinuation(ui) : this.#input.hasStarted(session, sight),
    );
    if (!started) {
      throw refuse("turn_not_started", "The continuation was admitted, but no turn was seen.");
    }
  }

  /**
   * Finishes a reset whose continuation the gate has already admitted. An envelope is admitted only
   * once, so a continuation that never arrived is sent again without it.
   */
  async #finishAdmitted(): Promise<void> {
    const ui = this.#ui;
    const prompt = withoutEnvelope(this.#reset.input ?? "");
    if (ui && !await hasContinuation(ui)) {
      const atRest = await this.#atRest();
      await this.#send("pasting", atRest.hint, prompt, atRest);
      if (!await this.#input.unlessBlocked(LIMIT_MS.start, () => hasContinuation(ui))) {
        throw refuse("turn_not_started", "The continuation was given again, but no turn was seen.");
      }
    }
    await this.#restoreGoal();
  }

  async #restoreGoal(): Promise<void> {
    const keeper = this.#keeper;
    const ui = this.#ui;
    const receipt = this.#reset.host_goal;
    if (!keeper || !ui || !receipt || receipt.phase === "verified") return;
    if (receipt.phase === "retired") {
      this.#save({ host_goal: { ...receipt, target_thread: ui.row.sessionId } });
    }
    await transferOf(keeper, this.#ledger, this.#stow).restore();
    if (receipt.resume_status !== "active") return;
    // An active goal starts a turn when the last one ends. If it was restored after that moment,
    // the agent stays idle until it gets a prompt.
    const { turn } = ui.row.activity ?? {};
    const goesOn = (): boolean =>
      ui.row.activity?.state !== "idle" || ui.row.activity.turn !== turn;
    await ui.store.until(() => ui.row.activity?.state === "idle", { within: LIMIT_MS.goalTurn });
    if (await ui.store.until(goesOn, { within: LIMIT_MS.goalTurn })) return;
    await send(ui.store, THE_PERSON, {
      to: [ui.agent.name],
      text: "Go on with your goal.",
      from: "hcom",
    }, {});
  }
}

/** Carries out a reset whose record names this process as its deliverer. */
export async function deliver(ledger: Ledger, stow: string): Promise<void> {
  if (!await claim(ledger, stow)) return;
  try {
    const reset = ledger.need("reset", stow);
    await using server = await serverOf(reset);
    await using keeper = await keeperOf(ledger.store, reset);
    await new Delivery(ledger, stow, { input: await inputOf(ledger, stow, server), server, keeper })
      .run();
    recordEnd(ledger, stow);
  } catch (error) {
    const reset = ledger.need("reset", stow);
    if (reset.status === "delivering" && reset.stage === "waiting") {
      await giveGoalBack(ledger, reset).catch(() => {});
    }
    recordEnd(ledger, stow, error);
    throw error;
  }
}
