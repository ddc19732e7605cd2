/** Gathers what the pure table formatters need to know about their surroundings. */
import { attempt } from "../../system/process.ts";

const USUAL_COLUMNS = 80;

export interface Screen {
  columns: number;
  /** The time from which ages are counted. */
  now: number;
  /** The folder that paths show as `~`. */
  home?: string;
}

/** `pipeColumns` is the width to use when stdout is not a terminal. */
export function currentScreen(pipeColumns: number = USUAL_COLUMNS): Screen {
  const columns = Deno.stdout.isTerminal()
    ? attempt(() => Deno.consoleSize().columns) || USUAL_COLUMNS
    : pipeColumns;
  return { columns, now: Date.now(), home: Deno.env.get("HOME") };
}
