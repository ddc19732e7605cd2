/** Reads and checks hcn's config files: the user's own, and those of a run's project. */
import { type Access, ACCESS_LEVELS } from "../harness/access.ts";
import type { PortableOptions } from "../harness/portable.ts";
import { isKnownName } from "../harness/registry.ts";
import { isSetting } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import { exists, ifPresent } from "../system/files.ts";
import { isObject, parseObject } from "../system/json.ts";
import { dirname, expandPath } from "../system/paths.ts";
import { messageOf, refuse } from "../system/refusal.ts";
import { visibleLine } from "../system/text.ts";
import { type Check, NAMES, OPTIONS } from "./options.ts";
import { MAX_SECONDS, QUESTION_MODES, type RunRequest, SANDBOXES } from "./request.ts";

export interface ConfigFile {
  path: string;
  model?: string;
  effort?: string;
  provider?: string;
  timeout?: number;
  /** Set by `access` or by `sandbox`. `key` says which of them the file used. */
  access?: { key: "access" | "sandbox"; level: Access };
  questions?: RunRequest["questions"];
  options: PortableOptions;
  /** Lists of tools, by a name that stands for each. */
  toolsets?: Record<string, string[]>;
  /** For each harness, its own tool for a portable name. */
  toolMap?: Record<string, Record<string, string>>;
}

const OPTION_KEYS = [
  "contextWindow",
  "tools",
  "excludeTools",
  "autonomy",
  "write",
  "shell",
  "memory",
  "maxSteps",
  "systemPrompt",
  "appendSystemPrompt",
] as const;

/** A native tool name or pattern, in a form that cannot be taken for a flag, a list or a rule. */
export const NATIVE_NAME = /^[\w*][\w.*-]*$/;

/** Whether `value` is an object whose every entry passes. */
function isTable(value: unknown, passes: (name: string, item: unknown) => boolean): boolean {
  return isObject(value) && Object.entries(value).every(([name, item]) => passes(name, item));
}

function isToolMap(value: unknown): boolean {
  return isTable(value, (harness, names) =>
    isKnownName(harness) &&
    isTable(names, (_, tool) => typeof tool === "string" && NATIVE_NAME.test(tool)));
}

const MAX_BYTES = 1024 * 1024;
const TEXT = [isSetting, "text of 1 to 1024 characters"] as const;

const KEYS = new Map<string, Check>([
  ["version", [(value) => value === 1, "1"]],
  ["model", TEXT],
  ["effort", TEXT],
  ["provider", TEXT],
  ["access", [(value) => value === "read" || value === "write", "read or write"]],
  ["sandbox", [(value) => SANDBOXES.includes(value as string), `one of ${SANDBOXES.join(", ")}`]],
  ["questions", [(value) => QUESTION_MODES.includes(value), "none, ask or assume"]],
  ["timeout", [
    (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= MAX_SECONDS,
    `a whole number of seconds up to ${MAX_SECONDS}`,
  ]],
  ...OPTION_KEYS.map((key): [string, Check] => [key, OPTIONS[key].check]),
  ["toolsets", [
    (value) => isTable(value, (_, tools) => NAMES[0](tools)),
    "an object that gives each name a list of tools",
  ]],
  ["toolMap", [isToolMap, 'an object such as {"HARNESS": {"web-search": "its_own_name"}}']],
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

/** An unknown key refuses the whole file, because it could be a limit that would not be applied. */
function readConfigFile(path: string): ConfigFile | undefined {
  const bytes = contentOf(path);
  if (!bytes) return undefined;
  const invalid = (problem: string): Error =>
    refuse("invalid-option-value", `In ${path}, ${problem}.`);
  const values = parseObject(bytes);
  if (!values) {
    throw invalid("there must be one JSON object in UTF-8, with no comment or trailing comma");
  }
  // `version` is checked first, and also when the file leaves it out.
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
  const { access, sandbox, model, effort, provider, timeout, questions, toolsets, toolMap } =
    values;
  if (access && sandbox) throw invalid('only one of "access" and "sandbox" may be set');
  const level = access ?? ACCESS_LEVELS[SANDBOXES.indexOf(sandbox as string)];
  return {
    path,
    model,
    effort,
    provider,
    timeout,
    questions,
    toolsets,
    toolMap,
    options: Object.fromEntries(OPTION_KEYS.map((key) => [key, values[key]])) as PortableOptions,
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
  const file = readConfigFile(`${cwd}/.hcn/config.json`);
  const here = file ? [file] : [];
  return cwd === "/" || exists(`${cwd}/.git`) ? here : [...here, ...projectConfigs(dirname(cwd))];
}

/** The files that hold for a session: those of its own project, and of the one that it is resumed in. */
export function resumeConfigs(ownCwd: string, cwd: string): ConfigFile[] {
  return [...new Set([ownCwd, cwd])].flatMap(projectConfigs);
}
