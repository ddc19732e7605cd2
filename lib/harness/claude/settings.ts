/** Claude's settings files, as Claude layers them. */
import { readObject } from "../../system/files.ts";
import { checkoutOf } from "../../system/git.ts";
import { asObject, type JsonObject, parseObject } from "../../system/json.ts";
import { resolve } from "../../system/paths.ts";
import { platform } from "../../system/process.ts";
import { lastValue, type NativeOption } from "../options.ts";
import type { Place } from "../session.ts";
import { claudeHome } from "./store.ts";

interface Layer {
  source: "user" | "project" | "local" | "flag" | "managed";
  settings: JsonObject;
}

const MANAGED = platform.name === "macos"
  ? "/Library/Application Support/ClaudeCode/managed-settings.json"
  : "/etc/claude-code/managed-settings.json";

/**
 * The `env` of each of Claude's settings files, the weakest first. Each overrides the shell's
 * variables.
 */
export function settingsVariables(place: Place, options: readonly NativeOption[]): JsonObject[] {
  const { CLAUDE_CONFIG_DIR, HOME } = place.env;
  const global = readObject(`${CLAUDE_CONFIG_DIR ? claudeHome(place) : HOME}/.claude.json`);
  return [global, ...settingsLayers(place, options).map(({ settings }) => settings)].map((layer) =>
    asObject(layer?.env)
  );
}

/** What the value of `--settings` holds. It is either JSON or the path of a file. */
function passedSettings(value: string | undefined, cwd: string): JsonObject | undefined {
  if (!value) return undefined;
  return value.trimStart().startsWith("{") ? parseObject(value) : readObject(resolve(cwd, value));
}

/** The layers that Claude would load with these options, the weakest first. */
export function settingsLayers(place: Place, options: readonly NativeOption[] = []): Layer[] {
  const isRestricted = options.some(([name]) => name === "--restricted");
  const sources = isRestricted ? "" : lastValue("--setting-sources", options);
  const mainCheckout = checkoutOf(place.cwd)?.main ?? place.cwd;
  const files: [Layer["source"], string][] = [
    ["user", `${claudeHome(place)}/settings.json`],
    ["project", `${place.cwd}/.claude/settings.json`],
    ["local", `${place.cwd}/.claude/settings.local.json`],
    ["local", `${mainCheckout}/.claude/settings.local.json`],
  ];
  const flag = passedSettings(lastValue("--settings", options), place.cwd);
  return [
    ...files.filter(([source]) => sources?.includes(source) ?? true)
      .map(([source, path]) => ({ source, settings: readObject(path) ?? {} })),
    { source: "flag", settings: flag ?? {} },
    { source: "managed", settings: readObject(MANAGED) ?? {} },
  ];
}

/** The value that `read` finds in the strongest layer that has one. */
export function effectiveSetting(
  place: Place,
  options: readonly NativeOption[],
  read: (settings: JsonObject) => unknown,
): unknown {
  return settingsLayers(place, options).map(({ settings }) => read(settings))
    .findLast((value) => value !== undefined);
}

/** Whether the settings turn off every hook and module. */
export function hooksAreOff(place: Place, options: readonly NativeOption[]): boolean {
  return effectiveSetting(place, options, (settings) => settings.disableAllHooks) === true;
}
