/** Keeps foreign text as text in a terminal, a shell and a TOML value. */

const encoder = new TextEncoder();

export function encode(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(text);
}

/** Decodes output that is only shown or searched, where a bad byte does no harm. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

/** Spells out control, bidirectional and invisible characters. Newlines and tabs stay. */
export function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** As {@link visible}, for a place that holds one line. */
export function visibleLine(text: string): string {
  return visible(text).replaceAll("\n", "\\n").replaceAll("\t", "\\t");
}

/** One `sh` command line that runs exactly these words. */
export function shellWords(words: readonly string[]): string {
  return words.map((word) =>
    /^[\w@%+:,./-][\w@%+:,./=-]*$/.test(word)
      ? word
      // One harness expands `$NAME` in a hook even inside quotes, so each `$` ends its quoted run.
      : `'${word.replaceAll("'", `'\\''`).replaceAll("$", () => "$''")}'`
  ).join(" ");
}

/** A JSON value as inline TOML. */
export function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value !== "object" || value === null) {
    return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  }
  return `{${Object.entries(value).map(([key, item]) => `${toml(key)}=${toml(item)}`).join(",")}}`;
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

/** How many of a terminal's columns the text takes. */
export function widthOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  const wide = /[\p{Emoji_Presentation}\p{sc=Han}\u3000-\u30ff\uac00-\ud7a3\uff01-\uff60]/gu;
  return [...text.replace(/\p{M}/gu, "").replace(wide, "  ")].length;
}

/** How long ago, in its largest whole unit. */
export function age(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds / 1000);
  const units = [[86_400, "d"], [3600, "h"], [60, "m"]] as const;
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)}${unit}`;
}
