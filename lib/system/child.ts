/** The one child supervisor. */
import type { Env } from "./environment.ts";
import { newId } from "./ids.ts";
import { endOwned, GRACE_MS, ownerMark, type Ownership, type Remains, remainsOf } from "./owned.ts";
import type { ProcessId } from "./platform/platform.ts";
import { attempt, idOf, probe } from "./process.ts";
import { encode } from "./text.ts";
import { orTimeout } from "./wait.ts";

/** A program, ready to run. `env` is its whole environment. */
export interface Invocation {
  program: string;
  args: string[];
  cwd: string;
  env: Env;
}

export interface Exit {
  /** Null after a signal. */
  code: number | null;
  /** SIGINT ended it, as Ctrl-C does. */
  wasInterrupted: boolean;
  /** What the child started and still runs. Undefined if the system cannot be asked. */
  remains: Remains | undefined;
}

/** Who owns a child, and which of its descendants must be left alone when it is stopped. */
export interface Tracked extends Pick<Ownership, "others" | "daemons"> {
  /** The id in the variable that marks its descendants; a new one by default. */
  owner?: string;
}

/** How long output is waited for, in all, after the exit: a survivor may hold the pipe for good. */
const DRAIN_MS = 250;

export class Child {
  readonly pid: number;
  /** Absent if the system cannot be asked. */
  readonly identity: ProcessId | undefined;
  /** Settles once the child has exited and any {@link stop} has finished. */
  readonly exit: Promise<Exit>;
  #process: Deno.ChildProcess;
  #whose: Ownership;
  #input: WritableStreamDefaultWriter<Uint8Array> | undefined;
  #stopping: Promise<Remains | undefined> | undefined;
  #exited = false;

  /**
   * Throws if no process was created. With "piped apart" or "detached", the child gets a session of
   * its own, where this terminal's signals do not reach it. A detached child's output is dropped.
   */
  constructor(
    { program, args, cwd, env }: Invocation,
    stdio: "piped" | "piped apart" | "inherit" | "detached",
    { owner = newId(), others, daemons }: Tracked = {},
  ) {
    this.#whose = { owners: [owner], others, daemons };
    const output = stdio === "detached" ? "null" : stdio === "inherit" ? stdio : "piped";
    this.#process = new Deno.Command(program, {
      args,
      cwd,
      clearEnv: true,
      env: { ...env, ...ownerMark(owner, env, daemons) },
      stdin: stdio === "inherit" ? stdio : "piped",
      stdout: output,
      stderr: output,
      detached: stdio === "detached" || stdio === "piped apart",
    }).spawn();
    this.pid = this.#process.pid;
    // Asked before this task yields: until then even a child that has exited keeps its pid.
    // A failed look must not throw here, where an error means that no process exists.
    this.identity = attempt(() => probe([this.pid]).map(idOf)[0]);
    if (stdio !== "inherit") this.#input = this.#process.stdin.getWriter();
    this.exit = this.#process.status.then(async ({ code, signal }) => {
      this.#exited = true;
      this.closeInput();
      return {
        code: signal ? null : code,
        wasInterrupted: signal === "SIGINT",
        remains: await this.#stopping ?? attempt(() => remainsOf(this.#whose)),
      };
    });
  }

  /** Whether all of `text` went into the child's stdin. */
  write(text: string): Promise<boolean> {
    return this.#input?.write(encode(text)).then(() => true, () => false) ?? Promise.resolve(false);
  }

  closeInput(): void {
    this.#input?.close().catch(() => {});
  }

  /** One of the child's outputs, up to its end or shortly past the child's exit. */
  async *output(name: "stdout" | "stderr"): AsyncGenerator<Uint8Array> {
    const reader = this.#process[name].getReader();
    const cancel = (): Promise<void> => reader.cancel().catch(() => {});
    let patience = DRAIN_MS;
    let reading = false;
    let timer: ReturnType<typeof setInterval> | undefined;
    let open = true;
    // Time that our own consumer takes does not count, so a slow one loses nothing.
    this.#process.status.then(() => {
      if (open) timer = setInterval(() => reading && (patience -= 25) <= 0 && cancel(), 25);
    });
    try {
      while (true) {
        reading = true;
        const { done, value } = await reader.read();
        reading = false;
        if (done) return;
        yield value;
      }
    } finally {
      open = false;
      clearInterval(timer);
      await cancel();
    }
  }

  /** Signals the child alone. */
  signal(name: Deno.Signal): void {
    try {
      if (!this.#exited) this.#process.kill(name);
    } catch { /* it has exited, and its status is on the way */ }
  }

  /** Ends the child and everything it owns. Returns what still runs, if that can be seen. */
  stop(): Promise<Remains | undefined> {
    return this.#stopping ??= this.#end();
  }

  async #end(): Promise<Remains | undefined> {
    const remains = await endOwned({ ...this.#whose, known: this.identity ? [this.identity] : [] });
    // If the processes could not be read, the child itself can still be ended, by its handle.
    this.signal("SIGTERM");
    if (!await orTimeout(this.#process.status, GRACE_MS)) this.signal("SIGKILL");
    return remains;
  }
}
