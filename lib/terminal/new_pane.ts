/** Opens a tmux pane for a command: beside the caller's, or where an earlier one was. */
import type { Env } from "../system/environment.ts";
import { dirname } from "../system/paths.ts";
import { messageOf } from "../system/refusal.ts";
import type { PaneAddress, Seat } from "./terminal.ts";
import { tmux, tmuxSocket } from "./tmux_client.ts";

export interface Placement {
  socket: string;
  seat: Seat;
}

/** tmux expands formats in the name of a new session or window. */
function literal(name: string): string {
  return name.replaceAll("#", "##");
}

/**
 * The id of the window that a seat shares, if it exists. The name is looked up here, as tmux would
 * take a name of digits for an index.
 */
async function sharedWindow({ socket, seat }: Placement, env: Env): Promise<string | undefined> {
  if (!seat.isShared) return undefined;
  const list = ["list-windows", "-t", `=${seat.session}:`, "-F", "#{window_id} #{window_name}"];
  const lines = (await tmux([list], { socket, env }).catch(() => "")).split("\n");
  return lines.find((line) => line.replace(/^\S+ /, "") === seat.window)?.split(" ")[0];
}

/** The ways to get the pane, in order. A later one is for when the window or the session is not there. */
function waysTo(name: string, isInside: boolean, seat?: Seat, shared?: string): string[][] {
  const window = ["-n", literal(seat?.window ?? name)];
  if (!seat) return [[isInside ? "new-window" : "new-session", ...window]];
  const inSession = ["new-window", "-t", `=${seat.session}:`, ...window];
  return [
    ...(shared ? [["split-window", "-t", shared]] : []),
    inSession,
    ["new-session", "-s", literal(seat.session), ...window],
    // Another command may have made the session meanwhile.
    inSession,
  ];
}

async function open(
  name: string,
  command: string[],
  env: Env,
  at?: Placement,
): Promise<PaneAddress> {
  const socket = at?.socket ?? tmuxSocket(env);
  // After a reboot the socket's folder may be gone, and tmux makes only that of its default one.
  if (at) Deno.mkdirSync(dirname(at.socket), { recursive: true, mode: 0o700 });
  const shared = at && await sharedWindow(at, env);
  const ways = waysTo(name, socket !== undefined, at?.seat, shared);
  const run = (way: string[]): Promise<string> =>
    tmux([[...way, "-d", "-P", "-F", "#{pane_id} #{socket_path}", ...command]], { socket, env });
  let failure: unknown = new Error("tmux opened no pane");
  for (const way of ways) {
    try {
      // A server whose last pane has just closed still accepts a client, and then opens nothing.
      const printed = await run(way).catch((error) =>
        messageOf(error).includes("server exited unexpectedly") ? run(way) : Promise.reject(error)
      );
      const [, id, path] = /^(\S+) (.*)\n$/s.exec(printed) ?? [];
      if (shared) {
        await tmux([["select-layout", "-t", shared, "tiled"]], { socket, env }).catch(() => {});
      }
      if (id) return { terminal: "tmux", socket: socket ?? path, id };
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

let lastOpened: Promise<unknown> = Promise.resolve();

/** Panes open one at a time, so that they keep their order and each finds the session of the one before. */
export function newPane(
  name: string,
  command: string[],
  env: Env,
  at?: Placement,
): Promise<PaneAddress> {
  const opened = lastOpened.then(() => open(name, command, env, at));
  lastOpened = opened.catch(() => {});
  return opened;
}
