/** Suggests a command to run after an error whose message does not end with one. Pure. */

/** The last argument holds the command that failed and its first operand, which may be any text. */
export function nextCommand(
  reason: string,
  message: string,
  [command = "", operand = ""]: readonly string[],
): string | undefined {
  if (/`[^`]+`\.?$/.test(message)) return undefined;
  const name = /^\w[\w-]{0,128}$/.test(operand) && /^(r|f|resume|fork|ask)$/.test(command)
    ? operand
    : undefined;
  if (reason === "endpoint-changed" && name) return `hcom resume ${name} --accept-endpoint`;
  const named = /`((?:hcom|hcn|foreman|tmux) [^`]+)`/.exec(message)?.[1];
  if (named) return named;
  if (["lifecycle-changed", "stop-failed", "name-in-use"].includes(reason)) return "hcom list";
  if (/^(session-|source-|not-resumable)/.test(reason)) return "hcom sessions --all";
  const isTypedWrong = /^(usage|invalid-|cwd-refused|person-only|not-on-team)/.test(reason);
  return isTypedWrong ? `hcom ${command} --help` : "hcn doctor";
}
