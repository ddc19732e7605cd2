/** Saved sessions as a table that fits a terminal. Pure. */
import type { TitledSession } from "../../agent/saved_sessions.ts";
import { cellsTaken, widthOf } from "../../system/columns.ts";
import { age } from "../../system/dates.ts";
import { visibleLine } from "../../system/text.ts";
import type { Screen } from "./screen.ts";

const HEADINGS = ["ID", "TOOL", "AGE", "AGENT", "MODEL", "FOLDER", "TITLE"];
const [, TOOL, AGE, AGENT, MODEL, FOLDER, TITLE] = HEADINGS.keys();
/**
 * The order in which columns are narrowed, each down to the given width. A width of 0 leaves the
 * column out. An id is never cut.
 */
const GIVING_WAY: [column: number, least: number][] = [
  [TITLE, 40],
  [FOLDER, 16],
  [TITLE, 24],
  [MODEL, 12],
  [FOLDER, 10],
  [AGENT, 8],
  [TITLE, 12],
  [MODEL, 0],
  [FOLDER, 0],
  [TOOL, 0],
  [AGENT, 0],
  [AGE, 0],
  [TITLE, 0],
];

/**
 * Pads or cuts the text to exactly `width` cells. `keepsEnd` cuts the start, which suits a path.
 */
function fitted(text: string, width: number, keepsEnd: boolean): string {
  if (widthOf(text) > width) {
    let room = width - 1;
    const characters = keepsEnd ? [...text].reverse() : [...text];
    const kept = characters.filter((character) => (room -= cellsTaken(character)) >= 0);
    text = keepsEnd ? `…${kept.reverse().join("")}` : `${kept.join("")}…`;
  }
  return text + " ".repeat(width - widthOf(text));
}

function cellsOf(session: TitledSession, { now, home }: Screen): string[] {
  const { id, harness, updatedAt, agent, model, cwd, title, unreadable } = session;
  const isInHome = home && cwd && `${cwd}/`.startsWith(`${home}/`);
  return [
    id,
    harness,
    age(now - Date.parse(updatedAt)),
    agent && (agent.holds ? agent.name : `(${agent.name})`),
    unreadable ? "unreadable" : model,
    isInHome ? `~${cwd.slice(home.length)}` : cwd,
    title,
  ].map((cell) => visibleLine(cell || "-"));
}

export function sessionTable(sessions: readonly TitledSession[], screen: Screen): string {
  const rows = [HEADINGS, ...sessions.map((session) => cellsOf(session, screen))];
  const widths = HEADINGS.map((_, at) =>
    rows.reduce((width, row) => Math.max(width, widthOf(row[at])), 0)
  );
  for (const [at, least] of GIVING_WAY) {
    const excess = widths.reduce((sum, width) => sum + (width && width + 2), -2) - screen.columns;
    if (excess <= 0) break;
    const left = Math.max(Math.min(least, widths[at]), widths[at] - excess);
    widths[at] = least === 0 && left < 5 ? 0 : left;
  }
  return rows.map((row) =>
    row.flatMap((cell, at) => widths[at] ? fitted(cell, widths[at], at === FOLDER) : [])
      .join("  ").trimEnd()
  ).join("\n");
}
