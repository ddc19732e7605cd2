/** Keeps foreign text as text in a terminal and a shell. */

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
