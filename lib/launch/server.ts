/** A server that lives exactly as long as one terminal UI, even if its launcher is killed. */
import { withoutHidden } from "../harness/redact.ts";
import { DAEMONS } from "../harness/registry.ts";
import type { ServerCommand } from "../harness/tui.ts";
import { Child, type Invocation } from "../system/child.ts";
import { makeFifo } from "../system/fifo.ts";
import { exists } from "../system/files.ts";
import { signal } from "../system/owned.ts";
import { dirname } from "../system/paths.ts";
import { refuse } from "../system/refusal.ts";
import { orTimeout, until } from "../system/wait.ts";
import { redirected } from "./descriptor.ts";

/**
 * The keeper waits for the end of its stdin, which the launcher holds until the UI has started,
 * and then for the end of a FIFO, which the UI holds until it exits. A server may let a running turn
 * finish on the first SIGTERM, and stops on the second.
 */
const KEEPER = `
exec 4<>"$0/alive" 3<"$0/alive" 4>&- 5<&0
"$@" 3<&- 5<&- 2>"$0/server.log" &
server=$!
(
  read -r _ <&5
  read -r _ <&3
  for signal in TERM TERM TERM TERM TERM TERM TERM TERM TERM TERM KILL; do
    kill -s $signal $server || break
    sleep 0.1
  done
) &
wait $server
: >"$0/exited"
wait`;

const START_MS = 30_000;

export class PrivateServer {
  readonly keeper: Child;
  #socket: string;
  #hidden: string[];

  constructor(ui: Invocation, { args, socket, hidden }: ServerCommand, owner: string) {
    this.#hidden = hidden;
    this.#socket = socket;
    const folder = dirname(socket);
    makeFifo(`${folder}/alive`, "spawn-rejected");
    this.keeper = new Child(
      { ...ui, program: "/bin/sh", args: ["-c", KEEPER, folder, ui.program, ...args] },
      "detached",
      { owner, daemons: DAEMONS },
    );
  }

  /**
   * Waits until the server listens. Returns the UI's command, wrapped so that it holds the keeper's
   * FIFO.
   */
  async ready(ui: Invocation): Promise<Invocation> {
    const folder = dirname(this.#socket);
    const settled = (): boolean => exists(this.#socket) || exists(`${folder}/exited`);
    // Poll the folder, since Deno's watcher opens what it reports and would hang on the FIFO.
    await until(settled, { within: START_MS, every: 10 });
    if (exists(this.#socket)) return redirected(ui, 9, `${folder}/alive`);
    // A server may quote a bad option, which may hold a secret.
    const log = withoutHidden(Deno.readTextFileSync(`${folder}/server.log`), this.#hidden);
    const tail = log.trim().slice(-2000);
    throw refuse("spawn-rejected", `The agent's private server did not start. ${tail}`);
  }

  /** Lets go of the server, so that from now on only the UI keeps it alive. */
  release(): void {
    this.keeper.closeInput();
  }

  /**
   * Ends the server once the UI has gone. Only the keeper's process group is killed, so whatever
   * the agent left running stays.
   */
  async end(): Promise<void> {
    this.release();
    // Whatever the UI left running may still hold the FIFO.
    if (await orTimeout(this.keeper.exit, 2000)) return;
    signal(-this.keeper.pid, "SIGKILL");
    await this.keeper.exit;
  }
}
