/** Agents as a table that fits a terminal. Pure. */
import { displayName } from "../../agent/names.ts";
import type { Agent } from "../../agent/views.ts";
import { age, table, visibleLine } from "../../system/text.ts";

const HEADINGS = ["NAME", "TOOL", "STATE", "MODEL", "MODE", "CONTEXT", "FOLDER", "PANE"];
/** The columns that give way, in order, each down to its least width. A name is never cut. */
const GIVING_WAY: [column: number, least: number][] = [
  [6, 12],
  [3, 16],
  [4, 11],
  [2, 16],
  [6, 6],
  [3, 7],
  [4, 6],
  [2, 10],
];
const FOLDER = 6;

function stateOf(
  { status, activity, activity_since: since, waiting_for: what, resumable }: Agent,
  now: number,
): string {
  if (status === "inactive") return resumable ? "stopped" : "no session";
  if (status === "launching" || !since || activity === "unknown") {
    return status === "launching" ? status : "unknown";
  }
  return `${activity} ${age(now - Date.parse(since))}${what ? `: ${what}` : ""}`;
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
  ].map((cell) => visibleLine(cell || "-"));
}

export function agentTable(
  agents: readonly Agent[],
  { columns, now, home }: { columns: number; now: number; home?: string },
): string {
  const rows = [HEADINGS, ...agents.map((agent) => cellsOf(agent, now, home))];
  const widths = HEADINGS.map((_, at) =>
    rows.reduce((width, row) => Math.max(width, row[at].length), 0)
  );
  for (const [at, least] of GIVING_WAY) {
    const excess = widths.reduce((sum, width) => sum + width + 2, -2) - columns;
    if (excess > 0) widths[at] = Math.max(Math.min(least, widths[at]), widths[at] - excess);
  }
  // The end of a folder's path says the most, and so does the start of anything else.
  const cut = (cell: string, at: number): string =>
    cell.length <= widths[at]
      ? cell
      : at === FOLDER
      ? `…${cell.slice(1 - widths[at])}`
      : `${cell.slice(0, widths[at] - 1)}…`;
  return table(rows.map((row) => row.map(cut)));
}
