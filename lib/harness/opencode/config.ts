/** OpenCode's config files, as far as Baton must know them. */
import { homeOf } from "../../system/environment.ts";
import { exists, ifPresent } from "../../system/files.ts";
import { type JsonObject, parseLoosely } from "../../system/json.ts";
import { dirname, resolve } from "../../system/paths.ts";
import { decode } from "../../system/text.ts";
import type { Place } from "../session.ts";

export function readConfigFile(path: string): JsonObject | undefined {
  return ifPresent(() => parseLoosely(decode(Deno.readFileSync(path))));
}

/** A folder and those above it, up to the root of its git checkout, the outermost first. */
function foldersDownTo(folder: string): string[] {
  return folder === "/" || exists(`${folder}/.git`)
    ? [folder]
    : [...foldersDownTo(dirname(folder)), folder];
}

/** Each config that applies in a place, the weakest first. */
export function configLayers({ env, cwd }: Place): JsonObject[] {
  const filesIn = (
    folder: string,
  ): string[] => [`${folder}/opencode.json`, `${folder}/opencode.jsonc`];
  const user = `${env.XDG_CONFIG_HOME || `${homeOf(env)}/.config`}/opencode`;
  const project = /^(1|true)$/i.test(env.OPENCODE_DISABLE_PROJECT_CONFIG ?? "")
    ? []
    : foldersDownTo(cwd);
  const paths = [
    `${user}/config.json`,
    ...filesIn(user),
    ...env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : [],
    ...project.flatMap(filesIn),
    ...[...project.toReversed(), homeOf(env)].flatMap((folder) => filesIn(`${folder}/.opencode`)),
    ...env.OPENCODE_CONFIG_DIR ? filesIn(env.OPENCODE_CONFIG_DIR) : [],
  ];
  return [
    ...paths.map((path) => readConfigFile(resolve(cwd, path))),
    parseLoosely(env.OPENCODE_CONFIG_CONTENT ?? ""),
  ]
    .filter((layer) => layer !== undefined);
}
