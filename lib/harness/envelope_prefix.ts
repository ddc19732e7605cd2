/** How the last line of a reset's continuation starts. The hook's script looks for it too. */
export const ENVELOPE_PREFIX = "Herdr reset input receipt:";
