/**
 * The start of the last line of the prompt that continues a reset. `cmd/reset-hook.sh` has it too.
 */
export const ENVELOPE_PREFIX = "Herdr reset input receipt:";
