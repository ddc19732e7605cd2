/** Claude's permission modes, by how much they allow without asking. Pure. */

/** The narrowest first. `manual` is the flag's spelling of `default`. */
export const MODES: readonly string[] = [
  "plan",
  "dontAsk",
  "default",
  "acceptEdits",
  "auto",
  "bypassPermissions",
];

export const NARROWEST_MODE = "plan";

/** The tools of `--access read`. */
export const READ_TOOLS: readonly string[] = ["Read", "Grep", "Glob", "WebFetch", "WebSearch"];

/** The narrower of two modes, or undefined if one is of a kind that Baton does not know. */
export function narrowerMode(a: string, b: string): string | undefined {
  if (a === b) return a;
  const [first, second] = [a, b].map((mode) => MODES.indexOf(mode === "manual" ? "default" : mode));
  return first < 0 || second < 0 ? undefined : MODES[Math.min(first, second)];
}
