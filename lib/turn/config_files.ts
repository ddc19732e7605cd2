/** hcn's config files: the user's own, and those of the project that a run is in. */
import { dirname } from "node:path";
import { type Access, ACCESS_LEVELS } from "../harness/access.ts";
import { isSetting } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import { exists, ifPresent } from "../system/files.ts";
import { parseObject } from "../system/json.ts";
import { expandPath } from "../system/paths.ts";
import { messageOf, refuse } from "../system/refusal.ts";
import { visibleLine } from "../system/text.ts";
import { MAX_SECONDS, SANDBOXES } from "./request.ts";

export interface ConfigFile {
  path: string;
  model?: string;
  effort?: string;
  provider?: string;
  timeout?: number;
  /** From either of the two keys that set it. */
  access?: { key: "access" | "sandbox"; level: Access };
}

const MAX_BYTES = 1024 * 1024;
const TEXT = [isSetting, "text of 1 to 1024 characters"] as const;

/** For each key: whether a value will do, and what will. */
const KEYS = new Map<string, readonly [(value: unknown) => boolean, string]>([
  ["version", [(value) => value === 1, "1"]],
  ["model", TEXT],
  ["effort", TEXT],
  ["provider", TEXT],
  ["access", [(value) => value === "read" || value === "write", "read or write"]],
  ["sandbox", [(value) => SANDBOXES.includes(value as string), `one of ${SANDBOXES.join(", ")}`]],
  ["questions", [(value) => value === "none", "none"]],
  ["timeout", [
    (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= MAX_SECONDS,
    `a whole number of seconds up to ${MAX_SECONDS}`,
  ]],
]);

function contentOf(path: string): Uint8Array | undefined {
  try {
    const info = ifPresent(() => Deno.statSync(path));
    if (info && (!info.isFile || info.size > MAX_BYTES)) {
      throw new Error("it is not a file of at most 1 MiB");
    }
    return info && Deno.readFileSync(path);
  } catch (error) {
    throw refuse(
      "invalid-option-value",
      `${path} cannot be read: ${messageOf(error)}. Mend or remove it.`,
    );
  }
}

/** A key that is passed over could have been a limit, so every one must be understood. */
function readConfigFile(path: string): ConfigFile | undefined {
  const bytes = contentOf(path);
  if (!bytes) return undefined;
  const invalid = (problem: string): Error =>
    refuse("invalid-option-value", `In ${path}, ${problem}.`);
  const values = parseObject(bytes);
  if (!values) {
    throw invalid("there must be one JSON object in UTF-8, with no comment or trailing comma");
  }
  for (const [key, value] of Object.entries({ version: undefined, ...values })) {
    const [isValid, wanted] = KEYS.get(key) ?? [];
    if (!isValid) {
      throw refuse(
        "unsupported-option",
        `In ${path}, the key "${
          visibleLine(key.slice(0, 40))
        }" is not supported. Remove it. The keys are ${[...KEYS.keys()].join(", ")}.`,
      );
    }
    if (!isValid(value)) throw invalid(`"${key}" must be ${wanted}`);
  }
  const { access, sandbox, model, effort, provider, timeout } = values;
  if (access && sandbox) throw invalid('only one of "access" and "sandbox" may be set');
  const level = access ?? ACCESS_LEVELS[SANDBOXES.indexOf(sandbox as string)];
  return {
    path,
    model,
    effort,
    provider,
    timeout,
    access: level && { key: access ? "access" : "sandbox", level },
  } as ConfigFile;
}

export function userConfig({ env, cwd }: Place): ConfigFile | undefined {
  const base = env.XDG_CONFIG_HOME || (env.HOME && `${env.HOME}/.config`);
  const folder = env.HCN_CONFIG_DIR || (base && `${base}/hcn`);
  return folder ? readConfigFile(`${expandPath(cwd, folder, env.HOME)}/config.json`) : undefined;
}

/** The files from `cwd` up to the root of its git checkout, the nearest first. */
export function projectConfigs(cwd: string): ConfigFile[] {
  const here = [readConfigFile(`${cwd}/.hcn/config.json`) ?? []].flat();
  return cwd === "/" || exists(`${cwd}/.git`) ? here : [...here, ...projectConfigs(dirname(cwd))];
}
