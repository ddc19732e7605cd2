/** Lays text out in columns, by the room that it takes in a terminal. Pure. */
import { visibleLine } from "./text.ts";

/** What takes two cells of a terminal: emoji, and the scripts and forms of East Asia. */
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;

export function cellsTaken(character: string): number {
  // This selector makes the character before it an emoji, and so one cell wider.
  if (character === "\ufe0f") return 1;
  if (/[\p{Mn}\p{Me}\u200c\u200d]/u.test(character)) return 0;
  return WIDE.test(character) ? 2 : 1;
}

/** How many of a terminal's cells the text takes. */
export function widthOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  return [...text].reduce((width, character) => width + cellsTaken(character), 0);
}

/** Aligned columns, two spaces apart. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(visibleLine));
  const widths = cells[0]?.map((_, at) =>
    cells.reduce((width, row) => Math.max(width, widthOf(row[at] ?? "")), 0)
  );
  const padded = (cell: string, at: number): string =>
    cell.padEnd(widths[at] - widthOf(cell) + cell.length);
  return cells.map((row) => row.map(padded).join("  ").trimEnd()).join("\n");
}
