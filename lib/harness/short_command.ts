/** Runs a short command of a harness, such as `--version`, and returns what it prints. */
import { Child } from "../system/child.ts";
import type { Env } from "../system/environment.ts";
import { readAll } from "../system/lines.ts";
import { decode } from "../system/text.ts";
import { orTimeout } from "../system/wait.ts";

const ANSWER_MS = 20_000;

/** What a harness prints for a short question, or undefined if it fails or hangs. */
export async function askHarness(
  program: string,
  args: string[],
  env: Env,
  cwd: string,
): Promise<string | undefined> {
  const child = new Child({ program, args, env, cwd }, "piped");
  child.closeInput();
  const limit = 8 * 1024 * 1024;
  const answer = Promise.all([
    child.exit,
    readAll(child.output("stdout"), limit),
    readAll(child.output("stderr"), limit),
  ]);
  const [exit, stdout] = await orTimeout(answer, ANSWER_MS) ?? [];
  if (!exit) await child.stop();
  return exit?.code === 0 && stdout ? decode(stdout) : undefined;
}

export async function versionOf(program: string, env: Env, cwd: string): Promise<string | null> {
  const printed = await askHarness(program, ["--version"], env, cwd).catch(() => undefined);
  return printed?.match(/\d+\.\d+\.\d+[\w.+-]*/)?.[0] ?? null;
}
