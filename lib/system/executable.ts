/** Finds a program on a `PATH`. */
import type { Env } from "./environment.ts";
import { resolve } from "./paths.ts";

function isExecutable(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && ((mode ?? 0) & 0o111) !== 0;
  } catch {
    return false;
  }
}

/** The first program of this name on the `PATH` of `env`, as a shell in `cwd` would find it. */
export function which(name: string, env: Env, cwd: string): string | undefined {
  return (env.PATH ?? "").split(":").filter(Boolean)
    .map((folder) => `${resolve(cwd, folder)}/${name}`).find(isExecutable);
}
