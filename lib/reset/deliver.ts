/** The deliverer: waits for the turn to end, clears the context, and pastes the continuation once. */
import { RUNTIMES } from "../harness/runtimes.ts";
import { sha256 } from "../system/digest.ts";
import { which } from "../system/executable.ts";
import { isAlive } from "../system/process.ts";
import { selfCommand } from "../system/self.ts";
import { shellWords } from "../system/text.ts";
import { until } from "../system/wait.ts";
import { openPane } from "../terminal/open.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { CodexHost } from "./codex_host.ts";
import { envelopeLine, instructions } from "./envelope.ts";
import { refreshed } from "./goal_transfer.ts";
import type { Ledger } from "./ledger.ts";
import type { Reset } from "./model.ts";
import { reasonOf, refuse } from "./reasons.ts";
import { endedStatus } from "./standing.ts";
import { claim } from "./startup.ts";
import { assertReady } from "./stow.ts";
import { assertAtRest } from "./supervision.ts";
import { type Sight, Watch } from "./watch.ts";

const LIMIT_MS = {
  turn: 1_800_000,
  key: 10_000,
  clear: 60_000,
  acceptance: 60_000,
  rejection: 3000,
  start: 30_000,
};

class Delivery {
  #ledger: Ledger;
  #stow: string;
  #host: CodexHost | undefined;
  #terminal: Terminal;
  #watch: Watch;

  constructor(ledger: Ledger, stow: string, host: CodexHost | undefined) {
    this.#ledger = ledger;
    this.#stow = stow;
    this.#host = host;
    this.#terminal = openPane(this.#reset.origin.pane);
    this.#watch = new Watch(this.#terminal, host, () => this.#reset);
  }

  async run(): Promise<void> {
    await this.#pin();
    if (this.#reset.host_goal?.resume_status === "active") await this.#retireGoal();
    const atRest = await this.#watch.stableIdle(LIMIT_MS.turn, () => this.#assertOwner());
    if (!atRest) throw refuse("pane_not_idle", "The pane did not come to rest.");
    const cleared = await this.#clear(atRest);
    // Codex tells of its new session only with the first prompt, so its hint is still the old one.
    const session = this.#host ? this.#reset.origin.session : cleared.hint;
    await this.#send("pasting", session, this.#reset.input ?? "", cleared);
    await this.#confirm();
    this.#save({ status: "delivered" });
  }

  get #reset(): Reset {
    return this.#ledger.need("reset", this.#stow);
  }

  #save(changes: Partial<Reset>): void {
    this.#ledger.update("reset", this.#stow, ({ status }) => {
      if (status !== "delivering") throw refuse("reset_ended", "The reset was closed meanwhile.");
      return changes;
    });
  }

  #assertOwner(): void {
    const { origin, status } = this.#reset;
    if (status !== "delivering") throw refuse("reset_ended", "The reset was closed meanwhile.");
    if (this.#ledger.binding.generation !== origin.generation) {
      throw refuse("binding_changed", "The foreman was bound anew.");
    }
  }

  async #preflight(): Promise<void> {
    this.#assertOwner();
    await assertReady(this.#ledger.need("stow", this.#stow));
    assertAtRest(this.#ledger, this.#stow);
  }

  /** Saved before anything else, so that every later failure can be recovered under proof. */
  async #pin(): Promise<void> {
    const { pins: foreground } = await this.#watch.look();
    const { origin: { pane, session }, host_goal } = this.#reset;
    const state = this.#ledger.store.path;
    const own = selfCommand("foreman");
    // The bare name where it is ours, since that is what a harness's allow rule names.
    const onPath = which("foreman", Deno.env.toObject(), "/");
    const foreman = onPath && Deno.realPathSync(onPath) === own[0] ? "foreman" : shellWords(own);
    const input = `${instructions(foreman, pane.id, this.#stow, host_goal !== null)}\n${
      envelopeLine({ foreground, session, state, stow: this.#stow })
    }`;
    this.#save({ foreground, input, input_digest: await sha256(input) });
  }

  /** An active goal starts one turn after another, so the pane would never idle. */
  async #retireGoal(): Promise<void> {
    const { origin, scheduler } = this.#reset;
    // An interrupt must not cut off the command that scheduled this.
    await until(() => !isAlive(scheduler), { within: LIMIT_MS.key, every: 20 });
    using _lock = await this.#ledger.lock();
    await this.#preflight();
    await this.#host?.assertUnattended(origin.session, origin.cwd);
    await this.#host?.transfer(this.#ledger, this.#stow).retire(LIMIT_MS.turn);
  }

  /**
   * Before every keystroke: the same records and session, at rest, with the expected draft.
   * `sight` has just been taken, under the pins.
   */
  async #guard(sight: Sight, session: string | undefined, box: string): Promise<void> {
    await this.#preflight();
    if ((sight.hint ?? (this.#host && session)) !== session) {
      throw refuse("native_hint_changed", "The pane shows another session.");
    }
    if (!sight.idle) throw refuse("pane_not_idle", "The harness is not at rest.");
    if (sight.box !== box) throw refuse("input_box_not_empty", "Someone else is typing.");
  }

  /** Pastes `text`, sees it land, and presses Enter. Nothing here is ever repeated. */
  async #send(
    stage: Reset["stage"],
    session: string | undefined,
    text: string,
    atRest: Sight,
  ): Promise<void> {
    await this.#guard(atRest, session, "");
    this.#save({ stage });
    await this.#terminal.paste(text);
    // A long paste shows as a placeholder or is drawn in pieces, so the box must read the same twice.
    let expected = text;
    const landed = await this.#watch.until(LIMIT_MS.key, ({ box, idle }) => {
      if (box === expected) return idle;
      if (box && stage === "pasting") expected = box;
      return false;
    });
    if (!landed) throw refuse("input_not_landed", "The paste did not show in the input box.");
    await this.#guard(landed, session, expected);
    await this.#terminal.enter();
  }

  /** Returns the pane at rest in its new session. */
  async #clear(atRest: Sight): Promise<Sight> {
    const { origin, host_goal: receipt } = this.#reset;
    // A goal that the hook would refuse to retire is found while the context is still there.
    if (receipt?.phase === "prepared") {
      refreshed(receipt, await this.#host?.goal(origin.session) ?? null);
    }
    const before = await this.#host?.loaded();
    await this.#send(
      "clearing",
      origin.session,
      RUNTIMES[origin.runtime].clear,
      this.#host ? await this.#watch.look() : atRest,
    );
    const isNew = async ({ hint }: Sight): Promise<boolean> =>
      this.#host
        ? await this.#host.hasFreshThread(before ?? [], origin.cwd)
        : hint !== undefined && hint !== origin.session;
    const cleared = await this.#watch.until(
      LIMIT_MS.clear,
      async (sight) => sight.idle && sight.box === "" && await isNew(sight),
    );
    const settled = cleared &&
      (this.#terminal.flickers
        ? await this.#watch.stableIdle(LIMIT_MS.clear, () => this.#assertOwner())
        : cleared);
    if (settled && settled.hint === cleared?.hint) return settled;
    throw refuse("clear_not_confirmed", "No new session came to rest after the clear.");
  }

  /** Whether `happened` comes to hold before the harness shows that it blocked the prompt. */
  async #unlessBlocked(
    within: number,
    happened: (sight: Sight) => boolean | Promise<boolean>,
  ): Promise<boolean> {
    let [held, emptyAt] = [false, performance.now()];
    await this.#watch.until(within, async (sight) => {
      // A blocked prompt comes back to the box, or brings up a dialog.
      if (sight.box === "") emptyAt = performance.now();
      held = await happened(sight);
      return held || performance.now() - emptyAt > LIMIT_MS.rejection;
    });
    return held;
  }

  async #confirm(): Promise<void> {
    await this.#unlessBlocked(LIMIT_MS.acceptance, () => this.#reset.accepted !== null);
    const session = this.#reset.accepted?.session;
    if (session === undefined) {
      throw refuse("input_not_accepted", "The hook did not admit the continuation.");
    }
    if (this.#ledger.binding.session !== session) {
      throw refuse("binding_changed", "The binding is not the admitted session.");
    }
    // A hook that dies after its admission, or another of the user's hooks, can still block it.
    const started = await this.#unlessBlocked(
      LIMIT_MS.start,
      (sight) => this.#watch.hasStarted(session, sight),
    );
    if (!started) {
      throw refuse("turn_not_started", "The continuation was admitted, but no turn was seen.");
    }
  }
}

/** Does nothing unless the row names this process. A failure is recorded by its code alone. */
export async function deliver(ledger: Ledger, stow: string): Promise<void> {
  if (!await claim(ledger, stow)) return;
  try {
    const receipt = ledger.need("reset", stow).host_goal;
    await using host = receipt ? await CodexHost.open(receipt.server) : undefined;
    await new Delivery(ledger, stow, host).run();
  } catch (error) {
    ledger.update(
      "reset",
      stow,
      (reset) =>
        reset.status === "delivering" ? { status: endedStatus(reset), error: reasonOf(error) } : {},
    );
    throw error;
  }
}
