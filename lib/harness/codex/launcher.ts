/**
 * Finds the native binary behind npm's launcher script. The script costs a start of Node and, on
 * Node 20, stays as the agent's parent.
 */
import type { Env } from "../../system/environment.ts";
import { entriesOf, exists } from "../../system/files.ts";
import { dirname } from "../../system/paths.ts";

function managerOf(packageRoot: string): string {
  if (packageRoot.includes("/.bun/")) return "BUN";
  return packageRoot.includes("/.pnpm/") ? "PNPM" : "NPM";
}

/** The binary that `program` would start, with the variables that the launcher would add. */
export function nativeBinary(program: string): { program: string; env: Env } {
  const real = Deno.realPathSync(program);
  if (!real.endsWith("/@openai/codex/bin/codex.js")) return { program, env: {} };
  const root = dirname(dirname(real));
  const platform = `codex-${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
  const binary = [`${root}/node_modules/@openai/${platform}`, `${dirname(root)}/${platform}`, root]
    .flatMap((home) =>
      [...entriesOf(`${home}/vendor`)].map(({ name }) => `${home}/vendor/${name}/bin/codex`)
    )
    .find(exists);
  if (!binary) return { program, env: {} };
  return {
    program: binary,
    env: { [`CODEX_MANAGED_BY_${managerOf(root)}`]: "1", CODEX_MANAGED_PACKAGE_ROOT: root },
  };
}
