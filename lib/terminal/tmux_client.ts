/** Runs tmux commands against one server. */
import type { Env } from "../system/environment.ts";
import { messageOf, refuse } from "../system/refusal.ts";
import { decode, encode } from "../system/text.ts";
import { utilityPath } from "../system/utility.ts";

const ANSWER_MS = 10_000;

interface TmuxOptions {
  /** The server's socket; tmux picks its default without one. */
  socket?: string;
  input?: string;
  /** The environment of a server that the command starts. */
  env?: Env;
}

/** The socket of the server that a process with this environment runs under. */
export function tmuxSocket(env: Env): string | undefined {
  return /^(\/.*),\d+,-?\d+$/s.exec(env.TMUX ?? "")?.[1];
}

/** Runs the commands in one call, with no other client's in between. Returns what they print. */
export async function tmux(
  commands: string[][],
  { socket, input, env }: TmuxOptions,
): Promise<string> {
  // tmux ends a command at any argument that ends in `;`.
  const escaped = (word: string): string => word.replace(/;$/, "\\;");
  const words = commands.flatMap((command) => [";", ...command.map(escaped)]).slice(1);
  try {
    const child = new Deno.Command("tmux", {
      args: ["-u", ...(socket ? ["-S", socket] : []), ...words],
      clearEnv: true,
      env: env ?? { PATH: utilityPath() },
      stdin: input === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const timer = setTimeout(() => child.kill("SIGKILL"), ANSWER_MS);
    if (input !== undefined) {
      ReadableStream.from([encode(input)]).pipeTo(child.stdin).catch(() => {});
    }
    const { success, stdout, stderr } = await child.output().finally(() => clearTimeout(timer));
    if (success) return decode(stdout);
    throw new Error(decode(stderr).trim() || "no answer");
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound ? "it is not installed" : messageOf(error);
    throw refuse("terminal_unavailable", `tmux failed: ${cause}.`);
  }
}
