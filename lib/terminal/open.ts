/** Finds a pane's address, and the terminal that serves it. */
import type { Env } from "../system/environment.ts";
import { ifPresent } from "../system/files.ts";
import { refuse } from "../system/refusal.ts";
import { HerdrPane } from "./herdr.ts";
import type { PaneAddress, Terminal } from "./terminal.ts";
import { TmuxPane } from "./tmux.ts";
import { tmux, tmuxSocket } from "./tmux_client.ts";

export function openPane(address: PaneAddress): Terminal {
  return address.terminal === "tmux" ? new TmuxPane(address) : new HerdrPane(address);
}

export function samePane(a: PaneAddress | null, b: PaneAddress | null): boolean {
  return a?.terminal === b?.terminal && a?.socket === b?.socket && a?.id === b?.id;
}

function addressOf(id: string, socket: string): PaneAddress {
  return {
    terminal: id.startsWith("%") ? "tmux" : "herdr",
    socket: ifPresent(() => Deno.realPathSync(socket)) ?? socket,
    id,
  };
}

/** The pane that the variables name. tmux comes first, as it is usually the inner of the two. */
export function inheritedPane(env: Env): PaneAddress | undefined {
  const socket = tmuxSocket(env);
  if (socket && env.TMUX_PANE) return addressOf(env.TMUX_PANE, socket);
  return env.HERDR_PANE_ID && env.HERDR_SOCKET_PATH
    ? addressOf(env.HERDR_PANE_ID, env.HERDR_SOCKET_PATH)
    : undefined;
}

/** A pane that the user names: `%3` is tmux's, and `w1:p2` is Herdr's. */
export async function namedPane(
  id: string,
  socket: string | undefined,
  env: Env,
): Promise<PaneAddress> {
  if (/^%\d+$/.test(id)) {
    const server = socket ?? tmuxSocket(env) ??
      (await tmux([["display", "-p", "#{socket_path}"]], { env })).trimEnd();
    return addressOf(id, server);
  }
  const herdr = socket ?? env.HERDR_SOCKET_PATH;
  if (/^w\w+:p\w+$/.test(id) && herdr) return addressOf(id, herdr);
  throw refuse(
    "terminal_unavailable",
    "--pane takes a tmux pane id like %3, or a Herdr one like w1:p2 with its --socket.",
  );
}
