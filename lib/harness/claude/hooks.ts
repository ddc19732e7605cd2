/** Whether Claude would run the gate, from its settings or as a plugin. */
import { readObject } from "../../system/files.ts";
import { asList, asObject } from "../../system/json.ts";
import { resolve } from "../../system/paths.ts";
import { platform } from "../../system/process.ts";
import { shellWords } from "../../system/text.ts";
import { installedIn, readSettings } from "../hook_settings.ts";
import { type Finding, type Hooks, NOT_INSTALLED, type Running } from "../hooks.ts";
import { splitForeign } from "../options.ts";
import type { Place } from "../session.ts";
import { GRAMMAR } from "./grammar.ts";
import { hooksAreOff, settingsLayers, settingsVariables } from "./settings.ts";
import { claudeHome } from "./store.ts";

const EVENTS = ["UserPromptSubmit", "SessionStart"];
const file = (place: Place): string => `${claudeHome(place)}/settings.json`;

function find(place: Place, running?: Running): Finding {
  const argv = running ? platform.arguments(running.pid) : [];
  const options = splitForeign(GRAMMAR, argv);
  const user = readSettings(file(place)).settings;
  if (hooksAreOff(place, options)) return { problem: "disableAllHooks is set" };
  if (argv.includes("--bare") || argv.includes("--safe-mode")) {
    return { problem: "Claude was started with its hooks off" };
  }
  const loadsUser = settingsLayers(place, options).some(({ source }) => source === "user");
  const own = loadsUser && EVENTS.every((event) => installedIn(user, event)) && installedIn(user);
  if (own) return own;
  const passed = options.flatMap(([name, folder]) => name === "--plugin-dir" ? folder : []);
  const installed = readObject(`${claudeHome(place)}/plugins/installed_plugins.json`);
  const isEnabled = loadsUser && asObject(user.enabledPlugins)["baton@baton"] === true;
  const installs = isEnabled ? asList(asObject(installed?.plugins)["baton@baton"]) : [];
  const plugin = [...passed, ...installs.map((install) => String(asObject(install).installPath))]
    .map((folder) => resolve(place.cwd, folder))
    .find((folder) => readObject(`${folder}/.claude-plugin/plugin.json`)?.name === "baton");
  return plugin ? { adapter: shellWords([`${plugin}/reset-hook`]) } : NOT_INSTALLED;
}

export const hooks: Hooks = {
  file,
  events: EVENTS,
  find,
  variables: (place) => Object.assign({}, ...settingsVariables(place, [])),
};
