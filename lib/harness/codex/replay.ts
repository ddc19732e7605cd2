/** Gives an agent's launch options to a resume, with its UI or on an app-server. */
import { exists } from "../../system/files.ts";
import { asObject, isObject, type JsonObject } from "../../system/json.ts";
import { refuse } from "../../system/refusal.ts";
import { listed, type NativeOption, without } from "../options.ts";
import type { Place } from "../session.ts";
import { type CodexConfig, readConfig } from "./config.ts";
import { configFlags } from "./overrides.ts";

/**
 * The flags and config keys whose values a session records. On a resume, the record replaces them.
 */
const RECORDED_FLAGS =
  `-m --model -s --sandbox -a --ask-for-approval --add-dir --approve-for-me --oss
  --local-provider --dangerously-bypass-approvals-and-sandbox --yolo`;
const RECORDED_KEY =
  /^(model|model_reasoning_effort|model_provider|sandbox_\w+|approval\w+|default_permissions)\s*([=.]|$)/;
/** The flags that an app-server takes as the UI does. */
export const SERVER_FLAGS = "-c --config --enable --disable";
/** The keys that an app-server reads once, as it starts, and not for each thread. */
const PROCESS_KEY =
  /^(\w+_base_url|\w+_credentials_store|forced_\w+|sqlite_home|log_dir|model_catalog_json|analytics|features)$/;
/** How Codex names the layer of `-c` flags and of a thread's own config. */
export const FLAG_LAYER = "/<session-flags>/config.toml";

export function setsKey([name, value]: NativeOption, key: RegExp): boolean {
  return listed("-c --config", name) && key.test(value);
}

/** Whether these options choose a model, an effort or a provider for every thread of their UI. */
export function choosesModel(options: readonly NativeOption[]): boolean {
  return options.some((option) =>
    listed("-m --model -p --profile --oss --local-provider", option[0]) ||
    setsKey(option, /^model(_reasoning_effort|_provider)?\s*=/)
  );
}

/** The options that a resume still needs, because the session does not record them. */
export function unrecorded(options: readonly NativeOption[]): NativeOption[] {
  return without(RECORDED_FLAGS, options).filter((option) => !setsKey(option, RECORDED_KEY));
}

/**
 * The config of a resume. Refuses if the profile's file is missing, because Codex would ignore that
 * and run without the limits that the profile set.
 */
export function resumeConfig(place: Place, options: readonly NativeOption[]): CodexConfig {
  const config = readConfig(place, options);
  if (!config.profile || exists(config.profile.path)) return config;
  throw refuse(
    "settings-unavailable",
    `This agent was launched with the profile ${config.profile.path}, which does not exist. Create it again.`,
  );
}

function needsUi(what: string): Error {
  return refuse(
    "settings-unavailable",
    `This agent was launched with ${what}, which only Codex's UI applies. Use \`hcom resume\`.`,
  );
}

/** `table` without the leaves that `stronger` sets. */
function pruned(table: JsonObject, stronger: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(table).flatMap(([key, value]) => {
      if (isObject(value)) return [[key, pruned(value, asObject(stronger[key]))]];
      return key in stronger ? [] : [[key, value]];
    }),
  );
}

/**
 * The profile as config for one thread, since an app-server takes no `--profile`. A thread's config
 * outranks the project and the flags, which a profile does not, so whatever those set is left out.
 */
function profileLayer({ settings, profile }: CodexConfig): JsonObject {
  if (!profile) return {};
  const { path, outrankedBy } = profile;
  if (profile.settings.otel) throw needsUi("a profile that sets otel");
  const { state: _, ...hooks } = asObject(profile.settings.hooks);
  const layer = pruned(profile.settings, outrankedBy);
  if (Object.keys(hooks).length === 0) return layer;
  if (outrankedBy.hooks) throw needsUi("hooks in both a profile and a layer above it");
  // Codex keys a hook's trust by the file that defines it, and silently skips an untrusted hook. So
  // the trust entries are renamed for the layer that the hooks move to.
  const trust = Object.entries(asObject(asObject(settings.hooks).state))
    .filter(([key]) => key.startsWith(`${path}:`))
    .map(([key, value]) => [FLAG_LAYER + key.slice(path.length), value]);
  return { ...layer, hooks: { ...hooks, state: Object.fromEntries(trust) } };
}

/** What an app-server and its thread need to behave as a UI with these options would. */
export function forAppServer(
  options: readonly NativeOption[],
  config: CodexConfig,
): { flags: string[]; threadConfig: JsonObject } {
  const has = (flag: string): boolean => options.some(([name]) => name === flag);
  const [unknown] = without(
    `${SERVER_FLAGS} -p --profile --search --dangerously-bypass-hook-trust --strict-config --no-alt-screen`,
    options,
  );
  if (unknown) throw needsUi(unknown[0].split("=")[0]);
  const profile = Object.entries(profileLayer(config)).filter(([key]) => !RECORDED_KEY.test(key));
  return {
    flags: [
      ...configFlags(Object.fromEntries(profile.filter(([key]) => PROCESS_KEY.test(key)))),
      ...options.filter(([name]) => listed(SERVER_FLAGS, name)).flat(),
    ],
    threadConfig: {
      ...Object.fromEntries(profile.filter(([key]) => !PROCESS_KEY.test(key))),
      ...(has("--search") && { web_search: "live" }),
      ...(has("--dangerously-bypass-hook-trust") && { bypass_hook_trust: true }),
    },
  };
}
