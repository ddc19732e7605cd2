/** Claude's settings files, as Claude layers them. */
import { resolve } from "node:path";
import { readObject } from "../../system/files.ts";
import { checkoutOf } from "../../system/git.ts";
import { asObject, type JsonObject, parseObject } from "../../system/json.ts";
import { platform } from "../../system/process.ts";
import type { NativeOption } from "../options.ts";
import type { Place } from "../session.ts";
import { claudeHome } from "./store.ts";

export interface Layer {
  source: "user" | "project" | "local" | "flag" | "managed";
  settings: JsonObject;
}

const MANAGED = platform.name === "macos"
  ? "/Library/Application Support/ClaudeCode/managed-settings.json"
  : "/etc/claude-code/managed-settings.json";

/** The variables that Claude sets for itself, the weakest first. Each beats the shell's. */
export function settingsVariables(place: Place, options: readonly NativeOption[]): JsonObject[] {
  const { CLAUDE_CONFIG_DIR, HOME } = place.env;
  const global = readObject(`${CLAUDE_CONFIG_DIR ? claudeHome(place) : HOME}/.claude.json`);
  return [global, ...settingsLayers(place, options).map(({ settings }) => settings)].map((layer) =>
    asObject(layer?.env)
  );
}

/** The layers that Claude would load with these options, the weakest first. */
export function settingsLayers(place: Place, options: readonly NativeOption[] = []): Layer[] {
  const last = (flag: string): NativeOption | undefined =>
    options.findLast(([name]) => name === flag);
  const sources = last("--restricted") ? "" : last("--setting-sources")?.[1];
  const passed = last("--settings")?.[1];
  const files: [Layer["source"], string][] = [
    ["user", `${claudeHome(place)}/settings.json`],
    ["project", `${place.cwd}/.claude/settings.json`],
    ...[place.cwd, checkoutOf(place.cwd)?.main ?? place.cwd].map((
      folder,
    ): [Layer["source"], string] => [
      "local",
      `${folder}/.claude/settings.local.json`,
    ]),
  ];
  const inline = passed?.trimStart().startsWith("{");
  const flag = passed && (inline ? parseObject(passed) : readObject(resolve(place.cwd, passed)));
  return [
    ...files.filter(([source]) => sources?.includes(source) ?? true)
      .map(([source, path]) => ({ source, settings: readObject(path) ?? {} })),
    { source: "flag", settings: flag || {} },
    { source: "managed", settings: readObject(MANAGED) ?? {} },
  ];
}

/** Whether the settings turn off every hook and module. */
export function hooksAreOff(place: Place, options: readonly NativeOption[]): boolean {
  return settingsLayers(place, options).map(({ settings }) => settings.disableAllHooks)
    .findLast((value) => value !== undefined) === true;
}
