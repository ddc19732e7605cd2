/**
 * Runs a harness for the pure {@link Machine}: its process, its timers and the stream of events.
 */

import type { Unwrap } from "../harness/dialect.ts";
import type { Evidence, SessionEvent, TurnEvent } from "../harness/events.ts";
import { DAEMONS } from "../harness/registry.ts";
import { Child, type Invocation, type Tracked } from "../system/child.ts";
import { which } from "../system/executable.ts";
import { newId } from "../system/ids.ts";
import type { JsonObject } from "../system/json.ts";
import { LineTooLong, MAX_OUTPUT_LINE, readLines } from "../system/lines.ts";
import { type Remains, survivorsOf } from "../system/owned.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { messageOf } from "../system/refusal.ts";
import { Machine } from "./machine.ts";
import type { Order } from "./orders.ts";
import type { Effect, Input, Rules, Timer } from "./rules.ts";
import type { Abort } from "./verdict.ts";

const MAX_BACKLOG = 32;

const UNSEEN =
  "The system's processes cannot be read, so some that the response started may still be running.";

export interface Plan {
  /** `program` is a name, which is looked up on the child's `PATH`. */
  invocation: Invocation;
  unwrap?: Unwrap;
  rules: Rules;
  /** Keeps the harness from this terminal, so that Ctrl-C does not reach it. */
  isApart?: boolean;
}

/**
 * Callbacks for a caller that keeps records of a response. If one throws, the response ends and the
 * step that it announced is not taken.
 */
interface Witness extends Tracked {
  started(process: ProcessId | undefined): void;
  /** Called before the prompt is written, and again when it is acknowledged. */
  prompt(state: Evidence["prompt"]): void;
}

/**
 * One harness process. A run emits the events of one turn, and a session any {@link SessionEvent}.
 */
export class Connection<Event extends SessionEvent = TurnEvent> {
  /**
   * The last event is `done` or `closed`. Cancelling the stream stops the harness, and settles once
   * its process has gone.
   */
  readonly events: ReadableStream<Event>;
  #machine: Machine;
  #witness: Witness | undefined;
  #child: Child | undefined;
  #stopping: Promise<Remains | undefined> | undefined;
  #timers = new Map<Timer, ReturnType<typeof setTimeout>>();
  #controller!: ReadableStreamDefaultController<SessionEvent>;
  #outbox = Promise.resolve();
  #room = Promise.withResolvers<void>();
  #progress: PromiseWithResolvers<void> | undefined;
  #cancelled = false;
  #isOver = false;

  constructor(plan: Plan, witness?: Witness) {
    this.#machine = new Machine(plan.rules, newId);
    this.#witness = witness;
    this.events = new ReadableStream<SessionEvent>({
      start: (controller) => void (this.#controller = controller),
      pull: () => {
        this.#room.resolve();
        this.#progress?.resolve();
      },
      cancel: () => {
        this.#cancelled = true;
        this.#room.resolve();
        this.abort({ reason: "stopped", message: "The caller stopped reading." });
        return finished;
      },
    }, { highWaterMark: 64 }) as ReadableStream<Event>;
    const finished = this.#run(plan).finally(() => {
      this.#isOver = true;
      this.#progress?.resolve();
    }).then(
      () => this.#publish(() => this.#controller.close()),
      (error) => this.#publish(() => this.#controller.error(error)),
    );
  }

  /**
   * Gives a session an order. A string is the error for an input line that was not a valid order.
   */
  order(order: Order | string): void {
    this.#feed(
      typeof order === "string" ? { type: "bad-order", message: order } : { type: "order", order },
    );
  }

  /** Settles once another order would not pile up behind the harness, or behind a slow reader. */
  async room(): Promise<void> {
    while (!this.#isOver && (this.#machine.backlog >= MAX_BACKLOG || this.#isFull)) {
      this.#progress = Promise.withResolvers();
      await this.#progress.promise;
    }
    this.#progress = undefined;
  }

  get #isFull(): boolean {
    return !this.#cancelled && (this.#controller.desiredSize ?? 1) <= 0;
  }

  /** Passes on a decision; undefined stands for a line that is no JSON object. */
  decide(decision: JsonObject | undefined): void {
    this.#feed({ type: "decision", decision });
  }

  abort(abort: Abort): void {
    this.#feed({ type: "abort", abort });
  }

  async #run({ invocation, unwrap, isApart }: Plan): Promise<void> {
    const { program: name, env, cwd } = invocation;
    let child: Child;
    try {
      const program = which(name, env, cwd);
      if (!program) throw new Error("it is not on PATH. Install it, or pass --env PATH=...");
      const own = unwrap?.(program) ?? { program, env: {} };
      child = this.#child = new Child(
        { ...invocation, program: own.program, env: { ...env, ...own.env } },
        isApart ? "piped apart" : "piped",
        { ...this.#witness, daemons: DAEMONS },
      );
    } catch (error) {
      this.abort({
        reason: "spawn-failed",
        message: `${name} cannot be started: ${messageOf(error)}`,
      });
      return this.#feed({ type: "exit", code: null, stderr: "", survivors: [] });
    }
    try {
      this.#feed({ type: "started" });
      this.#witness?.started(child.identity);
      const [{ code, remains }, stderr] = await Promise.all([
        child.exit,
        tailOf(child, () => this.#machine.stderrNeeded),
        this.#read(child),
      ]);
      // Only a response that ran to its end may leave processes behind.
      if (remains?.owned.length !== 0 && !this.#machine.hasFinished) this.#stopping = child.stop();
      const left = await (this.#stopping ?? remains);
      if (!left) this.#perform({ type: "emit", event: { kind: "warning", message: UNSEEN } });
      const survivors = left ? survivorsOf(left).map(({ pid }) => pid) : [];
      this.#feed({ type: "exit", code, stderr, survivors });
    } catch (error) {
      this.#timers.forEach((timer) => clearTimeout(timer));
      await child.stop();
      throw error;
    }
  }

  async #read(child: Child): Promise<void> {
    try {
      for await (const line of readLines(child.output("stdout"), MAX_OUTPUT_LINE)) {
        this.#feed({ type: "line", line });
        await this.#outbox;
        if (!this.#isFull) continue;
        // Time spent waiting for a slow reader must not count as the harness's silence. Stop the
        // idle timer here; the empty line below starts it again.
        clearTimeout(this.#timers.get("idle"));
        this.#room = Promise.withResolvers();
        await this.#room.promise;
        this.#feed({ type: "line", line: new Uint8Array() });
      }
    } catch (error) {
      if (!(error instanceof LineTooLong)) throw error;
      this.abort({
        reason: "native-protocol-failed",
        message: `In the harness's output, ${error.message}.`,
      });
    }
  }

  #feed(input: Input): void {
    const before = this.#machine.prompt;
    const effects = this.#machine.step(input);
    if (this.#machine.prompt !== before) this.#witness?.prompt(this.#machine.prompt);
    for (const effect of effects) this.#perform(effect);
    this.#progress?.resolve();
  }

  #perform(effect: Effect): void {
    switch (effect.type) {
      case "emit":
        return void this.#publish(() => this.#controller.enqueue(effect.event));
      case "write":
        return this.#write(effect.text, effect.receipt);
      case "close-input":
        return this.#child?.closeInput();
      case "stop":
        this.#stopping = this.#child?.stop();
        return;
      case "timer": {
        const { timer, ms } = effect;
        clearTimeout(this.#timers.get(timer));
        if (ms > 0) {
          this.#timers.set(
            timer,
            setTimeout(() => this.#feed({ type: "timer", timer }), ms),
          );
        }
      }
    }
  }

  /**
   * Writes to the harness. Only a write with a receipt is checked, since any other failure shows up
   * as the child's exit or as a missed deadline.
   */
  #write(text: string, receipt: SessionEvent | undefined): void {
    const written = this.#child?.write(text);
    if (!receipt) return;
    this.#outbox = this.#outbox.then(async () => {
      if (!await written) {
        this.abort({
          reason: "approval-channel-lost",
          message: "A decision could not be written to the harness.",
        });
      } else if (!this.#cancelled) this.#controller.enqueue(receipt);
    });
  }

  /** Keeps events in order behind any receipt that still waits for its write. */
  #publish(act: () => void): Promise<void> {
    return this.#outbox = this.#outbox.then(() => this.#cancelled ? undefined : act());
  }
}

/** The end of the child's stderr, without terminal codes. `kept` says how many characters. */
async function tailOf(child: Child, kept: () => number): Promise<string> {
  const decoder = new TextDecoder();
  let tail = "";
  for await (const chunk of child.output("stderr")) {
    tail = (tail + decoder.decode(chunk, { stream: true })).slice(-kept());
  }
  // Most runs write nothing here, and so need not load this module.
  return tail && (await import("node:util")).stripVTControlCharacters(tail).trim();
}
