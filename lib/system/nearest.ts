/** Finds the known word that a mistyped one was meant to be. Pure. */

/** How many letters must be added, dropped, changed or swapped with a neighbour. */
function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = rows[i] = [i];
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const changed = isSwap
        ? rows[i - 2][j - 2] + 1
        : rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]);
      row[j] = Math.min(changed, rows[i - 1][j] + 1, row[j - 1] + 1);
    }
  }
  return rows[a.length][b.length];
}

export function nearest(typed: string, known: readonly string[]): string | undefined {
  const word = typed.toLowerCase();
  const most = word.length < 3 ? 0 : word.length < 6 ? 1 : 2;
  const near = known.filter(({ length }) => Math.abs(length - word.length) <= most)
    .map((candidate) => [distance(word, candidate), candidate] as const)
    .filter(([slips]) => slips <= most).sort(([a], [b]) => a - b)[0]?.[1];
  return near ?? known.find((candidate) => most > 0 && candidate.startsWith(word));
}
