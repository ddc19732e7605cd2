/** Asks tmux about a pane that may already have closed. A failed query is an answer, not an error. */
import type { PaneAddress } from "./terminal.ts";
import { tmux } from "./tmux_client.ts";

/** The pane's text, with up to `history` lines of its scrollback. Empty once the pane has gone. */
export function paneText({ socket, id }: PaneAddress, history = 0): Promise<string> {
  const capture = ["capture-pane", "-p", "-J", "-S", `-${history}`, "-t", id];
  return tmux([capture], { socket }).catch(() => "");
}

/** Whether the pane's command still runs. Its pid cannot tell, as tmux may be in another PID namespace. */
export function paneRuns({ socket, id }: PaneAddress): Promise<boolean> {
  return tmux([["display", "-p", "-t", id, "#{pane_id} #{pane_dead}"]], { socket })
    .then((printed) => printed.trim() === `${id} 0`, () => false);
}
