/** Sees through npm's launcher, which costs a start of Node and, on Node 20, stays as the agent's parent. */
import { dirname } from "node:path";
import type { Env } from "../../system/environment.ts";
import { entriesOf, exists } from "../../system/files.ts";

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
  const manager = root.includes("/.bun/") ? "BUN" : root.includes("/.pnpm/") ? "PNPM" : "NPM";
  return {
    program: binary,
    env: { [`CODEX_MANAGED_BY_${manager}`]: "1", CODEX_MANAGED_PACKAGE_ROOT: root },
  };
}
