/**
 * The caller's control descriptor. Deno can neither close an inherited descriptor nor tell it from
 * one of its own, and a shell can do both, so a shell does all the work on it.
 */
import type { Invocation } from "../system/child.ts";
import { which } from "../system/executable.ts";
import { utility, utilityPath } from "../system/utility.ts";

/** dash takes only one-digit descriptors. `-p` keeps bash from reading `BASH_ENV`. */
function shellFor(descriptor: number, script: string): [program: string, ...args: string[]] {
  const name = descriptor < 10 ? "sh" : "bash";
  const program = which(name, { PATH: `/bin:${utilityPath()}` }, "/");
  if (!program) throw new Error(`descriptor ${descriptor} needs ${name}, which is not installed`);
  return [program, ...(name === "bash" ? ["-p"] : []), "-c", script];
}

/** Deno's own sockets close on exec, so a child sees only those that the caller passed. */
export function isControlPipe(descriptor: number): boolean {
  return utility("sh", ["-c", '[ -p "$1" ] || [ -S "$1" ]', "sh", `/dev/fd/${descriptor}`]).ok;
}

/**
 * Returns whether the line was written. If the reader has gone, the shell gets the SIGPIPE, not
 * Baton.
 */
export async function writeLine(descriptor: number, line: string): Promise<boolean> {
  const [program, ...args] = shellFor(
    descriptor,
    `trap '' HUP INT; printf %s "$0" >&${descriptor}`,
  );
  const shell = new Deno.Command(program, { args: [...args, line], clearEnv: true, cwd: "/" });
  return (await shell.output()).success;
}

/**
 * Wraps a command so that it runs, under the same pid, with one descriptor closed or open on
 * `path`.
 */
export function redirected(invocation: Invocation, descriptor: number, path?: string): Invocation {
  const [program, ...args] = shellFor(
    descriptor,
    `exec "$@" ${descriptor}${path ? '<>"$0"' : ">&-"}`,
  );
  return {
    ...invocation,
    program,
    args: [...args, path ?? "sh", invocation.program, ...invocation.args],
  };
}
