/** Draws a terminal's text as an SVG. */
const [LETTER, LINE, MARGIN] = [8.4, 19, 16];

export function picture(text: string) {
  const lines = text.trimEnd().split("\n");
  const width = Math.ceil(Math.max(...lines.map(({ length }) => length)) * LETTER) + 2 * MARGIN;
  const height = lines.length * LINE + 2 * MARGIN;
  const rows = lines.map((line, at) =>
    `<text x="${MARGIN}" y="${MARGIN + at * LINE + 14}" fill="${
      line.startsWith("$ ") ? "#7ee787" : "#e6edf3"
    }" xml:space="preserve">${line.replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</text>`
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="Menlo, Consolas, monospace" font-size="14">`,
    `<rect width="100%" height="100%" rx="8" fill="#0d1117"/>`,
    ...rows,
    "</svg>\n",
  ].join("\n");
}
