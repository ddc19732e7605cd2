/** A tmux pane: reads its screen and its foreground processes, and sends it input. */
import { toolOf } from "../harness/caller.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { ifPresent } from "../system/files.ts";
import { newId } from "../system/ids.ts";
import type { ProcessInfo } from "../system/platform/platform.ts";
import { idOf, lineage, probeLive, sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import { shellWords } from "../system/text.ts";
import type { PaneAddress, PaneView, Seat, Terminal } from "./terminal.ts";
import { tmux, tmuxSocket } from "./tmux_client.ts";

/**
 * The pane option that says which session is open. It names its process, so that an earlier
 * harness's value is ignored.
 */
const HINT = "@baton_session";

/** In whole seconds: when a client that shows this pane last sent a key. */
const LAST_KEY = "#{?#{&&:#{window_active_clients},#{pane_active}},#{session_activity},0}";
const STAMP = "#{session_activity}/#{cursor_x}/#{cursor_y}/#{pane_in_mode}";
const TYPING_MS = 3000;

function hintPrefix({ name, process }: NonNullable<PaneView["agent"]>): string {
  return `${name}/${process.pid}/${process.startedAt}/`;
}

export class TmuxPane implements Terminal {
  readonly flickers = false;
  #address: PaneAddress;
  /** The processes that the last look pinned, if it found a harness. */
  #seen: ProcessInfo[] = [];

  constructor(address: PaneAddress) {
    this.#address = address;
  }

  async title(): Promise<string> {
    return (await this.#run([["display", "-p", "-t", this.#address.id, "#{pane_title}"]]))
      .trimEnd();
  }

  async seat(): Promise<Seat> {
    const format =
      "#{automatic-rename}\t#{window_panes}\t#{window_index}\t#{session_name}\t#{window_name}";
    const printed = await this.#run([["display", "-p", "-t", this.#address.id, format]]);
    const [isAutomatic, panes, index, session, name] = printed.replace(/\n$/, "").split("\t");
    if (!session) throw refuse("terminal_unavailable", `tmux has no pane ${this.#address.id}.`);
    const isShared = panes !== "1";
    if (isAutomatic !== "1") return { session, window: name, isShared };
    // Agents that share a window need a name for it, by which a restore puts them together again.
    return { session, window: isShared ? `window ${index}` : null, isShared };
  }

  async look(): Promise<PaneView> {
    const { id } = this.#address;
    // In copy mode keys do not reach the harness, and with synchronized panes they reach others too.
    const format =
      `#{pane_id} #{pane_pid} #{pane_in_mode}#{pane_input_off}#{pane_synchronized}#{pane_dead} ${LAST_KEY} ${STAMP} #{${HINT}}`;
    const printed = await this.#run([
      ["display", "-p", "-t", id, format],
      ["capture-pane", "-p", "-e", "-t", id],
    ]);
    const [head, ...rows] = printed.split("\n");
    const [shown, shell, obstacles, lastKey, stamp, hint = ""] = head.split(" ");
    if (shown !== id) throw refuse("terminal_unavailable", `tmux has no pane ${id}.`);
    const { agent, pinned } = this.#foreground(Number(shell));
    return {
      agent,
      pinned,
      hint: agent && hint.startsWith(hintPrefix(agent))
        ? hint.slice(hintPrefix(agent).length)
        : undefined,
      activity: /[^0]/.test(obstacles) ? "waiting" : undefined,
      isInUse: Date.now() - Number(lastKey) * 1000 < TYPING_MS,
      stamp,
      screen: rows.join("\n"),
    };
  }

  async show(env: Env): Promise<void> {
    const { socket, id } = this.#address;
    const own = tmuxSocket(env);
    if (own && ifPresent(() => Deno.realPathSync(own)) === socket) {
      // The variables tell tmux which client is meant.
      await tmux([["switch-client", "-t", id]], { socket, env });
      return;
    }
    const words = ["-S", socket, "attach", "-t", id];
    if (!Deno.stdin.isTerminal()) {
      throw refuse(
        "terminal_unavailable",
        `This needs a terminal. In one, run \`${shellWords(["tmux", ...words])}\`.`,
      );
    }
    // In a pane of another server, tmux would refuse to nest.
    const client = new Deno.Command("tmux", {
      args: words,
      clearEnv: true,
      env: withChanges(env, { TMUX: "" }),
    });
    if (!(await client.spawn().status).success) {
      throw refuse("terminal_unavailable", "tmux could not attach. See `hcom list`.");
    }
  }

  async paste(text: string): Promise<void> {
    const buffer = `baton-${newId()}`;
    await this.#run([
      ["load-buffer", "-b", buffer, "-"],
      ["paste-buffer", "-d", "-p", "-r", "-b", buffer, "-t", this.#address.id],
    ], text);
  }

  /** The check and the keys are one list of commands, during which tmux reads no client's keys. */
  async submitIfUntouched(text: string, stamp: string): Promise<boolean> {
    const { id } = this.#address;
    const buffer = `baton-${newId()}`;
    const submit = `paste-buffer -d -p -r -b ${buffer} -t ${id} ; send-keys -t ${id} Enter`;
    const printed = await this.#run([
      ["load-buffer", "-b", buffer, "-"],
      [
        "if-shell",
        "-F",
        "-t",
        id,
        `#{==:${STAMP},${stamp}}`,
        submit,
        `delete-buffer -b ${buffer} ; display -p touched`,
      ],
    ], text);
    return printed.trim() !== "touched";
  }

  async enter(): Promise<void> {
    await this.#run([["send-keys", "-t", this.#address.id, "Enter"]]);
  }

  async report(agent: NonNullable<PaneView["agent"]>, sessionId: string): Promise<void> {
    const hint = hintPrefix(agent) + sessionId;
    await this.#run([["set-option", "-p", "-t", this.#address.id, HINT, hint]]);
  }

  /** The harness in the foreground of the pane whose first process is `shell`, and the processes to pin. */
  #foreground(shell: number): Pick<PaneView, "agent" | "pinned"> {
    const { id } = this.#address;
    // The whole process table is read only when the foreground is not the one last seen.
    const few = this.#seen.length > 0
      ? probeLive([...new Set([shell, ...this.#seen.map(({ pid }) => pid)])])
      : [];
    const front = few.find(({ pid }) => pid === shell)?.foreground;
    const unchanged = this.#seen.every((seen) =>
      few.some((now) => sameProcess(now, seen) && now.name === seen.name && now.group === front)
    );
    const all = few.length > 0 && unchanged ? few : probeLive();
    const leader = all.find(({ pid }) => pid === shell)?.foreground;
    const group = all.filter((info) => info.group === leader);
    if (leader === undefined || !group.some(({ pid }) => pid === leader)) {
      throw refuse(
        "foreground_unreadable",
        `The foreground of pane ${id} has no leader. Start the harness as a job of its own.`,
      );
    }
    // Take the outermost harness, since any harness below it was started by a tool call.
    const [found] = group.filter(toolOf).sort((a, b) =>
      lineage(a.pid, all).length - lineage(b.pid, all).length
    );
    const agent = found &&
      { name: toolOf(found) ?? "", process: idOf(found) };
    // A launcher that leads the group would outlive a replaced harness, so both are pinned.
    const pinned = group.filter((info) => info.pid === leader || info === found);
    this.#seen = found ? pinned : [];
    return { agent, pinned };
  }

  #run(commands: string[][], input?: string): Promise<string> {
    return tmux(commands, { socket: this.#address.socket, input });
  }
}
