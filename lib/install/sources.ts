/** Copies Baton's sources together with their one npm package, so that the copy runs offline. */
import { fileURLToPath } from "node:url";
import { exists, readObject } from "../system/files.ts";
import { dirname } from "../system/paths.ts";
import { sourceRoot } from "../system/self.ts";
import { TOML_PACKAGE } from "../system/toml.ts";

function copy(from: string, to: string): void {
  if (!Deno.statSync(from).isDirectory) return Deno.copyFileSync(from, to);
  Deno.mkdirSync(to);
  for (const { name } of Deno.readDirSync(from)) copy(`${from}/${name}`, `${to}/${name}`);
}

/** Copies those of the top-level `names` that exist into the new folder `to`. */
export function copySources(names: readonly string[], to: string): void {
  Deno.mkdirSync(`${to}/packages`, { recursive: true });
  for (const name of names) {
    if (exists(`${sourceRoot()}/${name}`)) copy(`${sourceRoot()}/${name}`, `${to}/${name}`);
  }
  const entry = fileURLToPath(import.meta.resolve(TOML_PACKAGE));
  copy(dirname(dirname(entry)), `${to}/packages/smol-toml`);
  const config = {
    ...readObject(`${sourceRoot()}/deno.json`),
    imports: { [TOML_PACKAGE]: "./packages/smol-toml/dist/index.js" },
  };
  Deno.writeTextFileSync(`${to}/deno.json`, JSON.stringify(config, null, 2) + "\n");
}
