/** Claude's permission modes, by how much they allow without asking. Pure. */
import type { Access } from "../access.ts";

/** The modes, from the narrowest to the widest. */
export const MODES: readonly string[] = [
  "plan",
  "dontAsk",
  "default",
  "acceptEdits",
  "auto",
  "bypassPermissions",
];

export const NARROWEST_MODE = "plan";

/** The mode that each value of `--access` stands for. */
export const ACCESS_MODES: Record<Access, string> = {
  read: "dontAsk",
  write: "acceptEdits",
  full: "bypassPermissions",
};

/** A mode by the name that `MODES` has for it. Claude's flag spells `default` as `manual`. */
export function canonicalMode(mode: string): string {
  return mode === "manual" ? "default" : mode;
}

/** The narrower of two modes, or undefined if one is of a kind that Baton does not know. */
export function narrowerMode(a: string, b: string): string | undefined {
  if (a === b) return a;
  const [first, second] = [a, b].map((mode) => MODES.indexOf(canonicalMode(mode)));
  return first < 0 || second < 0 ? undefined : MODES[Math.min(first, second)];
}
