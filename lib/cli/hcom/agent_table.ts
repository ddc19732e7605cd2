/** Agents as a table that fits a terminal. Pure. */
import { displayName } from "../../agent/names.ts";
import type { Agent } from "../../agent/views.ts";
import { table, widthOf } from "../../system/columns.ts";
import { age } from "../../system/dates.ts";
import { visibleLine } from "../../system/text.ts";
import type { Screen } from "./screen.ts";

const HEADINGS = ["NAME", "TOOL", "STATE", "MODEL", "MODE", "CONTEXT", "FOLDER", "PANE", "MAIL"];
const [, TOOL, STATE, MODEL, MODE, CONTEXT, FOLDER, , MAIL] = HEADINGS.keys();
/** The order in which columns are narrowed, each down to the given width. A name is never cut. */
const GIVING_WAY: [column: number, least: number][] = [
  [FOLDER, 12],
  [MODEL, 16],
  [MODE, 11],
  [STATE, 16],
  [FOLDER, 6],
  [MODEL, 7],
  [MODE, 6],
  [STATE, 10],
];
/** The order in which columns are left out, when narrowing them is not enough. */
const LEFT_OUT = [CONTEXT, TOOL, MODE, FOLDER, MODEL];

function stateOf(
  {
    status,
    activity,
    activity_since: since,
    waiting_for: what,
    resumable,
    should_run,
    cut_off,
    reset,
  }: Agent,
  now: number,
): string {
  if (status === "inactive" && should_run) return cut_off ? "lost: cut off" : "lost";
  if (reset && activity !== "waiting") return reset === "stuck" ? "reset stuck" : "resetting";
  if (cut_off && activity === "idle") return "idle: cut off";
  if (status === "inactive") return resumable ? "stopped" : "no session";
  if (status === "launching") return status;
  if (!since || activity === "unknown") return "unknown";
  return `${activity} ${age(now - Date.parse(since))}${what ? `: ${what}` : ""}`;
}

function mailOf({ unread_count: unread, held_count: held, paused_count: paused }: Agent): string {
  const counts = { "": unread - held - paused, " held": held, " paused": paused };
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([label, count]) => `${count}${label}`)
    .join(", ");
}

function cellsOf(agent: Agent, now: number, home: string | undefined): string[] {
  const { tool, model, effort, permissions, context: { tokens, window }, directory, pane } = agent;
  const isInHome = home && directory && `${directory}/`.startsWith(`${home}/`);
  return [
    displayName(agent),
    tool,
    stateOf(agent, now),
    [model, effort].filter(Boolean).join("/"),
    permissions,
    tokens !== null && window ? `${Math.round(100 * tokens / window)}%` : null,
    isInHome ? `~${directory.slice(home.length)}` : directory,
    pane,
    mailOf(agent),
  ].map((cell) => visibleLine(cell || "-"));
}

/** The width of a row whose columns are two spaces apart. A column of width 0 takes no room. */
function total(widths: number[]): number {
  return widths.reduce((sum, width) => sum + (width && width + 2), -2);
}

/** The widths of the columns, narrowed to fit as far as they may be. One that is left out has 0. */
function widthsFor(rows: string[][], leftOut: number[], columns: number): number[] {
  const widths = HEADINGS.map((_, at) =>
    leftOut.includes(at) ? 0 : rows.reduce((width, row) => Math.max(width, widthOf(row[at])), 0)
  );
  for (const [at, least] of GIVING_WAY) {
    const excess = total(widths) - columns;
    if (excess > 0) widths[at] = Math.max(Math.min(least, widths[at]), widths[at] - excess);
  }
  return widths;
}

function shortened(cell: string, width: number, keepsEnd: boolean): string {
  if (widthOf(cell) <= width) return cell;
  const letters = keepsEnd ? [...cell].reverse() : [...cell];
  let used = 1;
  const kept = letters.filter((letter) => (used += widthOf(letter)) <= width);
  return keepsEnd ? `…${kept.reverse().join("")}` : `${kept.join("")}…`;
}

export function agentTable(
  agents: readonly Agent[],
  { columns, now, home }: Screen,
): string {
  const rows = [HEADINGS, ...agents.map((agent) => cellsOf(agent, now, home))];
  const unused = agents.some(({ unread_count }) => unread_count > 0) ? [] : [MAIL];
  const fitted = (count: number): number[] =>
    widthsFor(rows, [...unused, ...LEFT_OUT.slice(0, count)], columns);
  const fewestLeftOut = [...LEFT_OUT.keys()].find((count) => total(fitted(count)) <= columns);
  const widths = fitted(fewestLeftOut ?? LEFT_OUT.length);
  // A folder keeps its end when it is cut, since that says the most. Other cells keep their start.
  return table(
    rows.map((row) =>
      row.flatMap((cell, at) => widths[at] ? shortened(cell, widths[at], at === FOLDER) : [])
    ),
  );
}
