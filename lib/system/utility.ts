/** Short runs of the system's own programs: `cat`, `ps`, `sh`, `stty`, `tmux`. */
import { decode } from "./text.ts";

export interface UtilityResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** The caller's `PATH` with the system's folders behind it. */
export function utilityPath(): string {
  return [Deno.env.get("PATH"), "/usr/bin", "/bin"].filter(Boolean).join(":");
}

/**
 * Runs a program with a bare environment. So it carries no owner's mark, and no `LD_*` variable,
 * with which Deno refuses to start a program unless it may start every program.
 */
export function utility(
  program: string,
  args: string[],
  options: Pick<Deno.CommandOptions, "stdin" | "env"> = {},
): UtilityResult {
  const env = { PATH: utilityPath(), LC_ALL: "C", ...options.env };
  const { success, stdout, stderr } = new Deno.Command(program, {
    ...options,
    args,
    env,
    clearEnv: true,
  }).outputSync();
  return { ok: success, stdout: decode(stdout), stderr: decode(stderr) };
}

/** The error for a look at the processes that failed. It proves nothing about any of them. */
export function blind(cause: string): Error {
  return new Error(
    `The system's processes cannot be read (${cause.trim().split("\n")[0] || "no answer"}). ` +
      "Try again outside any sandbox, or run `hcn doctor`.",
  );
}
