/** Reads a harness's input box from a screen with its styles. Pure. */

export interface BoxShape {
  /** Matches the box's first row up to and including its prompt mark. */
  prompt: RegExp;
  /** Matches the rules above and below the box. A box without them is a shaded band. */
  border: RegExp;
  /** Matches the status row below a box that has neither rules nor shade. */
  footer?: RegExp;
  /** Matches a row of a dialog that leaves the box in view, and takes its keys. */
  overlay?: RegExp;
  /** Matches what the harness draws inside an empty box. */
  ornament?: RegExp;
}

interface Row {
  text: string;
  /** The same, with a space for each character of a placeholder or suggestion. */
  typed: string;
  /** Whether it has a background colour. */
  shaded: boolean;
}

// deno-lint-ignore no-control-regex
const TOKEN = /\x1b\[([\d;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|([^])/g;

/** The terminal's codes for the three styles that matter here. */
const DIM = "2";
const ITALIC = "3";
const INVERSE = "7";
/** For each code that turns a style off, that style. */
const TURNS_OFF: Record<string, string> = { 22: DIM, 23: ITALIC, 27: INVERSE };

/**
 * Splits a screen into rows. Dim or italic text was drawn by the harness, and was not typed. A
 * style carries on from one row to the next.
 */
function rowsOf(screen: string): Row[] {
  const rows: Row[] = [{ text: "", typed: "", shaded: false }];
  let background = false;
  const on = new Set<string>();
  let cursorBefore = false;
  for (const [, codes, character] of screen.matchAll(TOKEN)) {
    const row = rows[rows.length - 1];
    // Drop the parameters of a colour, which would otherwise be read as styles.
    const styles = codes?.replace(/\b([345]8);(5;\d+|2;\d+;\d+;\d+)/g, "$1").split(";") ?? [];
    for (const code of styles) {
      if (/^(0?|4\d|10[0-7])$/.test(code)) background = !/^(0?|49)$/.test(code);
      if (code === "" || code === "0") on.clear();
      else if (code in TURNS_OFF) on.delete(TURNS_OFF[code]);
      else on.add(code);
    }
    if (character !== undefined) row.shaded ||= background;
    if (character === "\n") rows.push({ text: "", typed: "", shaded: false });
    else if (character !== undefined && character !== "\r") {
      const faint = on.has(DIM) || on.has(ITALIC);
      // A cursor drawn just before faint text is on a placeholder's first letter, which was not
      // typed.
      if (faint && cursorBefore) row.typed = row.typed.replace(/.$/, " ");
      row.text += character;
      row.typed += faint ? " " : character;
      cursorBefore = on.has(INVERSE);
    }
  }
  return rows;
}

/** What has been typed into the box; undefined if no box is on screen, as under a dialog. */
export function inputBox(
  screen: string,
  { prompt, border, footer, overlay, ornament }: BoxShape,
): string | undefined {
  const rows = rowsOf(screen);
  const isBlank = ({ text }: Row): boolean =>
    (ornament ? text.replace(ornament, "") : text).trim() === "";
  const status = rows.findLastIndex(({ text }, at) =>
    footer?.test(text) && at > 0 && isBlank(rows[at - 1])
  );
  // A bare box has neither rules nor shade. It lies between a blank row and the status row.
  const isBare = (at: number): boolean => at < status && !rows[at].shaded && isBlank(rows[at - 1]);
  const first = rows.findLastIndex(({ text, shaded }, at) => {
    const above = rows[at - 1];
    return prompt.test(text) && above &&
      (border.test(above.text) || (shaded && above.shaded && isBlank(above)) || isBare(at));
  });
  const isRuled = border.test(rows[first - 1]?.text ?? "");
  const end = first > 0 && isBare(first)
    ? status
    : rows.findIndex(({ text, shaded }, at) =>
      at > first && (isRuled ? border.test(text) : !shaded)
    );
  if (first < 0 || end < 0 || rows.some(({ text }) => overlay?.test(text))) return undefined;
  const mark = prompt.exec(rows[first].text)?.[0].length ?? 0;
  return rows.slice(first, end).map(({ typed }, at) =>
    typed.slice(at === 0 ? mark : 0).replace(/^\s*│|│\s*$/g, "")
  ).join("\n").replace(ornament ?? "", "").trim();
}
