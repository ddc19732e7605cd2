/**
 * The gate, which runs as a prompt hook. It admits a continuation only once, and only if the
 * records prove that it is the planned one.
 */
import { applyChange } from "../agent/changes.ts";
import { allInstances } from "../agent/lookup.ts";
import { allResets, Ledger } from "../foreman/ledger.ts";
import type { Acceptance, Reset } from "../foreman/model.ts";
import { assertReady } from "../foreman/stow.ts";
import { assertAtRest } from "../foreman/supervision.ts";
import { partOf } from "../harness/registry.ts";
import type { SessionServer } from "../harness/server.ts";
import { sha256 } from "../system/digest.ts";
import type { Env } from "../system/environment.ts";
import { realFolder } from "../system/files.ts";
import { isSessionId } from "../system/ids.ts";
import { asText, type JsonObject, sameJson } from "../system/json.ts";
import { reasonOf, refuse } from "../system/refusal.ts";
import { Store } from "../system/store.ts";
import type { Venue } from "../terminal/terminal.ts";
import { callingUi, hasAnswered } from "./calling_ui.ts";
import { parseEnvelope, type Reading, readPrompt } from "./envelope.ts";
import { serverOf, transferOf } from "./goal.ts";
import { assertPinned } from "./pins.ts";
import { awaitsInput } from "./standing.ts";
import { venueOf } from "./venue.ts";
import { hasWorker } from "./workers.ts";

/** `pass` prints nothing: the prompt is ordinary, or our other installed hook has admitted it. */
type Ruling = "pass" | "admit";

/**
 * How long the gate may take. It is less than the hook script waits, so no prompt is admitted
 * after the script has blocked it.
 */
const DEADLINE_MS = 30_000;
const RETIRE_MS = 15_000;

/** The reset that a prompt claims to continue, or undefined if it only quotes a spent envelope. */
function claimedReset(store: Store, { closing, lines }: Reading): Reset | undefined {
  if (closing === undefined) {
    return allResets(store).filter(awaitsInput).find(({ input }) => {
      const envelope = input?.split("\n").at(-1);
      return envelope && lines.some((line) => line.startsWith(envelope));
    });
  }
  const envelope = parseEnvelope(closing);
  if (envelope?.state !== store.path) {
    throw refuse(
      "foreign_state",
      "The receipt names other state than this hook's own. Set the same BATON_HOME for both.",
    );
  }
  const reset = allResets(store, envelope.stow).find(({ origin }) =>
    origin.session === envelope.session
  );
  if (reset) return reset;
  throw refuse("reset_claim_or_input_changed", "No planned reset has this receipt.");
}

/** The checks and the writes that admit one prompt as the continuation of one reset. */
class Proof {
  #ledger: Ledger;
  #stow: string;
  #venue: Venue;
  #payload: JsonObject;
  #digest: string;
  #claim: Acceptance;

  constructor(store: Store, reset: Reset, payload: JsonObject, digest: string, claim: Acceptance) {
    this.#ledger = new Ledger(store, reset.foreman);
    this.#stow = reset.id;
    this.#venue = reset.via ? callingUi(store, reset, payload) : venueOf(store, reset);
    this.#payload = payload;
    this.#digest = digest;
    this.#claim = claim;
  }

  async rule(): Promise<Ruling> {
    // The first pass takes no lock, so an unproved envelope leaves no trace.
    const first = await this.#prove().catch((error) => {
      // Another of Baton's hooks may have moved the binding, and not yet saved its admission. The
      // second pass, under the lock, tells that from a real change.
      if (reasonOf(error) !== "binding_changed") throw error;
    });
    if (first === "twin") return "pass";
    // Giving up early would block a prompt that the other installed hook then admits.
    using _lock = await this.#ledger.lock(DEADLINE_MS);
    if (await this.#prove() === "twin") return "pass";
    const { origin } = this.#reset;
    await using server = await serverOf(this.#reset);
    if (server) await this.#proveThread(server);
    const { session } = this.#claim;
    this.#rebind();
    if (server) await this.#takeOver(server);
    const readBack = await this.#venue.look();
    await assertPinned(this.#reset, readBack);
    if (readBack.hint !== session) {
      throw refuse(
        "native_hint_unacknowledged",
        `The pane does not show ${origin.runtime}'s new session.`,
      );
    }
    this.#ledger.update("reset", this.#stow, (now) => {
      if (!awaitsInput(now)) {
        throw refuse("reset_claim_or_input_changed", "The reset was closed meanwhile.");
      }
      if (performance.now() > DEADLINE_MS) {
        throw refuse("verifier_unavailable", "The proof took too long.");
      }
      return { accepted: this.#claim };
    });
    return "admit";
  }

  get #reset(): Reset {
    return this.#ledger.need("reset", this.#stow);
  }

  /**
   * Whether another of Baton's hooks has admitted this submission. The gate can be installed in the
   * settings, as a plugin and by the launch, and each of those copies sees every prompt.
   */
  #isTwin({ accepted, input_digest }: Reset): boolean {
    const { session, submission } = this.#claim;
    return submission !== null && input_digest === this.#digest && accepted?.session === session &&
      accepted.submission === submission && !sameJson(accepted, this.#claim);
  }

  /** Checks a prompt against the records of its reset, and writes nothing. */
  async #prove(): Promise<"proved" | "twin"> {
    const reset = this.#reset;
    const { origin, host_goal: receipt } = reset;
    const { session } = this.#claim;
    if (this.#isTwin(reset)) return "twin";
    if (session === origin.session) {
      throw refuse("old_native_session", "This is still the old session. Clear it before pasting.");
    }
    const delivering = hasWorker(reset);
    if (
      !awaitsInput(reset) || (delivering && reset.stage !== "pasting") ||
      reset.input_digest !== this.#digest
    ) {
      throw refuse(
        "reset_claim_or_input_changed",
        "This is not the exact, unused input of a reset that is waiting for it.",
      );
    }
    const view = await this.#venue.look();
    await assertPinned(reset, view);
    // For a session on a server, the pane may have no hint, or the old one, until `#takeOver`.
    const mayLag = receipt?.server && (view.hint ?? origin.session) === origin.session;
    if (view.hint !== session && !mayLag) {
      throw refuse(
        view.hint === origin.session ? "native_hint_unacknowledged" : "native_hint_changed",
        "The pane does not show this session.",
      );
    }
    if (receipt?.server && !(await partOf(origin.runtime, "server")).neverAsks(this.#payload)) {
      throw refuse(
        "incoming_native_permission_mode_unverified",
        "The new thread would ask for approvals.",
      );
    }
    if ((receipt?.target_thread ?? session) !== session) {
      throw refuse(
        "host_goal_target_changed",
        "Another thread was already chosen. Paste it there.",
      );
    }
    // Only a recovery may find the binding already consumed, and only by this same session.
    const binding = this.#ledger.binding;
    const isUnconsumed = binding.generation === origin.generation;
    const isRecovery = (!delivering && binding.session === session) || reset.retried;
    const hasPaneChanged = !reset.via && !sameJson(binding.pane, origin.pane);
    if (hasPaneChanged || !(isUnconsumed || isRecovery)) {
      throw refuse(
        "binding_changed",
        "The binding that this reset was to take over has been consumed.",
      );
    }
    if (reset.via && await hasAnswered(origin.runtime, this.#payload)) {
      throw refuse(
        "old_native_session",
        "This conversation has had turns. Clear it before pasting.",
      );
    }
    await assertReady(this.#ledger.need("stow", this.#stow));
    assertAtRest(this.#ledger, this.#stow);
    return "proved";
  }

  /**
   * Moves the binding to the new session. The record of an agent that joined is moved too, since no
   * launcher does that for it.
   */
  #rebind(): void {
    const { store, binding } = this.#ledger;
    const { session } = this.#claim;
    if (binding.session === session) return;
    store.transaction(() => {
      this.#ledger.saveBinding({
        ...binding,
        session,
        generation: binding.generation + 1,
        at: new Date().toISOString(),
      });
      const joined = allInstances(store).find(({ mode, sessionId }) =>
        mode === "joined" && sessionId === binding.session
      );
      if (joined) {
        applyChange(store, joined.processId, {
          session: { id: session, location: asText(this.#payload.transcript_path) ?? null },
        });
      }
    });
  }

  /** Proves that a server's thread is the pane's: it is new, in the same folder, and got this one-time input. */
  async #proveThread(server: SessionServer): Promise<void> {
    const { origin, scheduled_at } = this.#reset;
    const isNew = await server.isNewSince(this.#claim.session, Date.parse(scheduled_at));
    if (!isNew || realFolder(asText(this.#payload.cwd) ?? "") !== origin.cwd) {
      throw refuse(
        "host_goal_target_changed",
        "This thread was not opened by a clear in the foreman's folder.",
      );
    }
    await server.assertUnattended(this.#claim.session, origin.cwd);
  }

  /**
   * Takes the goal away from the old thread. It creates none on the new one, since the prompt may
   * still be blocked.
   */
  async #takeOver(server: SessionServer): Promise<void> {
    const { session } = this.#claim;
    this.#ledger.update(
      "reset",
      this.#stow,
      ({ host_goal }) => ({ host_goal: host_goal && { ...host_goal, target_thread: session } }),
    );
    await transferOf(server, this.#ledger, this.#stow).retire(RETIRE_MS);
    const view = await this.#venue.look();
    await assertPinned(this.#reset, view);
    if (!view.agent || ![undefined, this.#reset.origin.session, session].includes(view.hint)) {
      throw refuse("native_hint_changed", "The pane shows a third session.");
    }
    // Report even if the pane already shows the new session, since only this report tells the
    // terminal that a clear led to it.
    await this.#venue.report(view.agent, session);
  }
}

/** Rules on the payload of a prompt hook. Throws, with the reason to show, to block the prompt. */
export async function judge(
  payload: JsonObject | undefined,
  env: Env,
  hook: Pick<Acceptance, "by_plugin" | "by_launch">,
): Promise<Ruling> {
  const { prompt, session_id: session, prompt_id, promptId, turn_id } = payload ?? {};
  if (!payload || typeof prompt !== "string") {
    throw refuse("invalid_native_payload", "The hook's input is not a prompt payload.");
  }
  const reading = readPrompt(prompt);
  if (reading.lines.length === 0) return "pass";
  if (reading.closing !== undefined && !parseEnvelope(reading.closing)) {
    throw refuse(
      "invalid_reset_receipt",
      "The last line is not a valid reset receipt. To discuss one, indent it or quote it within a line.",
    );
  }
  using store = new Store(env, { busyMs: 5000 });
  const reset = claimedReset(store, reading);
  if (!reset) return "pass";
  if (!isSessionId(session)) {
    throw refuse("invalid_native_payload", "The hook's input names no session.");
  }
  const claim = {
    session,
    submission: asText(prompt_id ?? promptId ?? turn_id) ?? null,
    ...hook,
  };
  return await new Proof(store, reset, payload, await sha256(reading.text), claim).rule();
}
