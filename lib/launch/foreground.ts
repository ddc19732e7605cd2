/** Runs a terminal UI in this terminal, so that keys and signals act as if it ran directly. */
import { DAEMONS } from "../harness/registry.ts";
import { Child, type Exit, type Invocation, type Tracked } from "../system/child.ts";
import { draw } from "../system/output.ts";
import { messageOf, refuse } from "../system/refusal.ts";
import { onSignals } from "../system/signals.ts";
import { utility } from "../system/utility.ts";
import { ownerOf } from "./owner.ts";
import type { Owner } from "./records.ts";

/** Leaves the alternate screen, shows the cursor, and ends mouse, focus, paste and key reporting. */
const RESET_MODES =
  "\x1b[?1049l\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[>4m\x1b[0m";

/** Create it before the preflight: a signal that comes before the spawn then prevents it. */
export class Foreground {
  #child: Child | undefined;
  #signalled = false;
  #hungUp = false;
  #onTerminal = Deno.stdin.isTerminal();
  // The UI shares our process group, so Ctrl-C, Ctrl-\, Ctrl-Z and resizes reach it unaided.
  #signals = onSignals(["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"], (name) => {
    if (!this.#child) this.#signalled = true;
    else if (name === "SIGHUP") this.#hangUp();
    else if (name === "SIGTERM" || !this.#onTerminal) this.#stop();
  });

  /** Whether the UI was told to end, and so did not end because a person quit it. */
  get wasSignalled(): boolean {
    return this.#signalled || this.#hungUp;
  }

  /**
   * Throws `spawn-rejected` only if no process was created. `agent` is the program that
   * `invocation` ends up running. If `started` throws, the child is ended.
   */
  async run(
    invocation: Invocation,
    agent: string,
    started: (owner: Owner) => unknown,
    tracked?: Tracked,
  ): Promise<Exit> {
    const modes = this.#onTerminal
      ? utility("stty", ["-g"], { stdin: "inherit" }).stdout.trim()
      : "";
    const executable = Deno.realPathSync(agent);
    const child = this.#spawn(invocation, tracked);
    try {
      const owner = await ownerOf(child, executable);
      if (!owner) throw new Error("the new process could not be identified, so it was stopped");
      await started(owner);
      return await child.exit;
    } catch (error) {
      await this.#stop();
      throw error;
    } finally {
      const { code, wasInterrupted } = await child.exit;
      if (modes && (code !== 0 || this.#signalled)) {
        const wasKilled = code === null ? !wasInterrupted : code > 128;
        this.#restore(modes, wasKilled || this.#signalled);
      }
    }
  }

  [Symbol.dispose](): void {
    this.#signals[Symbol.dispose]();
  }

  #spawn(invocation: Invocation, tracked?: Tracked): Child {
    if (this.#signalled) {
      throw refuse("spawn-rejected", "A signal came before the launch. Nothing was started.");
    }
    try {
      return this.#child = new Child(invocation, "inherit", { ...tracked, daemons: DAEMONS });
    } catch (error) {
      throw refuse(
        "spawn-rejected",
        `The system refused to start the harness: ${messageOf(error)}`,
      );
    }
  }

  #hangUp(): void {
    this.#hungUp = true;
    this.#child?.signal("SIGHUP");
  }

  #stop(): Promise<unknown> | undefined {
    this.#signalled = true;
    return this.#child?.stop();
  }

  /** A UI that was killed had no chance to put the terminal back. */
  #restore(modes: string, killed: boolean): void {
    utility("stty", [modes], { stdin: "inherit" });
    if (killed && Deno.stderr.isTerminal()) draw(RESET_MODES);
  }
}
