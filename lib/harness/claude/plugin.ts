/**
 * Builds a plugin that lasts for one launch. Hooks cannot be passed in `--settings` instead, because
 * Claude keeps only the last such flag, and the user may pass one.
 */
import type { JsonObject } from "../../system/json.ts";
import { reporterModule } from "../reporter_module.ts";

/** The files of a plugin in `folder` whose one module is this script, by path. */
export function pluginFiles(
  folder: string,
  name: string,
  script: string,
  values: Record<string, unknown>,
  hooks?: JsonObject,
): Record<string, string> {
  return {
    [`${folder}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
    [`${folder}/hooks/hooks.json`]: JSON.stringify({ modules: ["./module.js"], hooks }),
    [`${folder}/hooks/module.js`]: reporterModule(script, values),
  };
}
