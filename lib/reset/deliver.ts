/** The deliverer: waits for the turn to end, clears the context, and pastes the continuation once. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { assertReady } from "../foreman/stow.ts";
import { assertAtRest } from "../foreman/supervision.ts";
import type { PaneDriver } from "../harness/pane.ts";
import { partOf } from "../harness/registry.ts";
import type { SessionServer } from "../harness/server.ts";
import { GuardedInput, type Sight } from "../live/input.ts";
import { sha256 } from "../system/digest.ts";
import { which } from "../system/executable.ts";
import { isAlive } from "../system/process.ts";
import { reasonOf, refuse } from "../system/refusal.ts";
import { selfCommand } from "../system/self.ts";
import { shellWords } from "../system/text.ts";
import { until } from "../system/wait.ts";
import { openPane } from "../terminal/open.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { envelopeLine, instructions } from "./envelope.ts";
import { serverOf, transferOf } from "./goal.ts";
import { assertPinned } from "./pins.ts";
import { endedStatus } from "./standing.ts";
import { claim } from "./startup.ts";

const LIMIT_MS = {
  turn: 1_800_000,
  scheduler: 10_000,
  clear: 60_000,
  acceptance: 60_000,

  start: 30_000,
};

class Delivery {
  #ledger: Ledger;
  #stow: string;
  #server: SessionServer | undefined;
  #driver: PaneDriver;
  #terminal: Terminal;
  #input: GuardedInput;

  constructor(ledger: Ledger, stow: string, driver: PaneDriver, server: SessionServer | undefined) {
    this.#ledger = ledger;
    this.#stow = stow;
    this.#driver = driver;
    this.#server = server;
    const { origin, agent } = this.#reset;
    this.#terminal = openPane(origin.pane);
    this.#input = new GuardedInput({
      terminal: this.#terminal,
      driver,
      session: { home: origin.home, pid: agent.pid, id: origin.session },
      server,
      verify: (view) => assertPinned(this.#reset, view),
    });
  }

  async run(): Promise<void> {
    await this.#pin();
    if (this.#server && this.#reset.host_goal?.resume_status === "active") {
      await this.#retireGoal(this.#server);
    }
    const atRest = await this.#input.atRest(LIMIT_MS.turn, () => this.#assertOwner());
    if (!atRest) throw refuse("pane_not_idle", "The pane did not come to rest.");
    const cleared = await this.#clear(atRest);
    // A server's new session shows only with its first prompt, so the terminal still has the old one.
    const session = this.#server ? this.#reset.origin.session : cleared.hint;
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

  /**
   * Saves the pane's programs and the exact prompt before any key is sent, so that the gate can
   * verify a recovery from any later failure.
   */
  async #pin(): Promise<void> {
    const foreground = await assertPinned(this.#reset, await this.#terminal.look());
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
  #send(
    stage: Reset["stage"],
    session: string | undefined,
    text: string,
    atRest: Sight,
  ): Promise<void> {
    return this.#input.submit({
      text,
      isLong: stage === "pasting",
      intend: () => this.#save({ stage }),
      check: async ({ hint }) => {
        await this.#preflight();
        if ((hint ?? (this.#server && session)) !== session) {
          throw refuse("native_hint_changed", "The pane shows another session.");
        }
      },
    }, atRest);
  }

  /** Clears the context, and returns once the pane is idle in its new session. */
  async #clear(atRest: Sight): Promise<Sight> {
    const { origin, host_goal: receipt } = this.#reset;
    // A goal that the hook would refuse to retire is found while the context is still there.
    if (receipt?.phase === "prepared") await this.#server?.assertGoalUnchanged(receipt);
    const before = await this.#server?.loaded();
    await this.#send(
      "clearing",
      origin.session,
      this.#driver.clear,
      this.#server ? await this.#input.look() : atRest,
    );
    const isNew = async ({ hint }: Sight): Promise<boolean> =>
      this.#server
        ? await this.#server.hasFreshSession(before ?? [], origin.cwd)
        : hint !== undefined && hint !== origin.session;
    const cleared = await this.#input.until(
      LIMIT_MS.clear,
      async (sight) => sight.idle && sight.box === "" && await isNew(sight),
    );
    const settled = cleared &&
      (this.#terminal.flickers
        ? await this.#input.atRest(LIMIT_MS.clear, () => this.#assertOwner())
        : cleared);
    if (settled && settled.hint === cleared?.hint) return settled;
    throw refuse("clear_not_confirmed", "No new session came to rest after the clear.");
  }

  async #confirm(): Promise<void> {
    await this.#input.unlessBlocked(LIMIT_MS.acceptance, () => this.#reset.accepted !== null);
    const session = this.#reset.accepted?.session;
    if (session === undefined) {
      throw refuse("input_not_accepted", "The hook did not admit the continuation.");
    }
    if (this.#ledger.binding.session !== session) {
      throw refuse("binding_changed", "The binding is not the admitted session.");
    }
    // A hook that dies after its admission, or another of the user's hooks, can still block it.
    const started = await this.#input.unlessBlocked(
      LIMIT_MS.start,
      (sight) => this.#input.hasStarted(session, sight),
    );
    if (!started) {
      throw refuse("turn_not_started", "The continuation was admitted, but no turn was seen.");
    }
  }
}

/**
 * Carries out a reset whose record names this process as its deliverer. Of a failure, only the
 * reason code is kept.
 */
export async function deliver(ledger: Ledger, stow: string): Promise<void> {
  if (!await claim(ledger, stow)) return;
  try {
    const reset = ledger.need("reset", stow);
    await using server = await serverOf(reset);
    await new Delivery(ledger, stow, await partOf(reset.origin.runtime, "pane"), server).run();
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
