/** Remembers the names of an agent's session and window, which die with its terminal's server. */
import { updateRecord } from "../agent/lifecycle.ts";
import { sameJson } from "../system/json.ts";
import type { Store } from "../system/store.ts";
import type { Seat, Terminal } from "../terminal/terminal.ts";

/** Nothing announces a rename, so the names are read this often, and after each turn. */
const REREAD_MS = 5000;

/**
 * Returns a function that stores the names if they are due to be read. Call it at any time, with
 * the id of the last turn that ended.
 */
export function seatKeeper(
  store: Store,
  principal: string,
  terminal: Terminal | undefined,
): (turn?: string) => void {
  let last: { at: number; turn?: string } = { at: -Infinity };
  let known: Seat | undefined;
  return (turn) => {
    if (turn === last.turn && performance.now() - last.at < REREAD_MS) return;
    last = { at: performance.now(), turn };
    terminal?.seat?.().then((seat) => {
      if (!sameJson(seat, known)) updateRecord(store, principal, { seat });
      known = seat;
    }).catch(() => {});
  };
}
