/** The variables that load Baton's plugins into one OpenCode, beside the user's own. No file of theirs changes. */
import type { Env } from "../../system/environment.ts";
import { asList, type JsonObject, parseLoosely } from "../../system/json.ts";
import { dirname, resolve } from "../../system/paths.ts";
import { refuse } from "../../system/refusal.ts";
import type { Place } from "../session.ts";
import { readConfigFile } from "./config.ts";

function pluginPath(name: string): string {
  if (!Deno.build.standalone) return `${import.meta.dirname}/plugins/${name}`;
  throw refuse(
    "unsupported-harness",
    "A compiled Baton has no plugin files for OpenCode to load. Use an installed one.",
  );
}

/**
 * The variables that load the server's plugin and pass it `values`, together with `more`. The plugin
 * gives each command that a tool runs the values that these variables had before.
 */
export function withServerPlugin({ env }: Place, values: JsonObject, more: Env = {}): Env {
  if (/^(1|true)$/i.test(env.OPENCODE_PURE ?? "")) {
    throw refuse(
      "invalid-env",
      "OPENCODE_PURE turns off the plugin that Baton needs in OpenCode. Unset it.",
    );
  }
  const own = parseLoosely(env.OPENCODE_CONFIG_CONTENT || "{}");
  if (!own) {
    throw refuse("invalid-env", "OPENCODE_CONFIG_CONTENT is not a JSON object. Mend or unset it.");
  }
  const plugin = [...asList(own.plugin), pluginPath("server.js")];
  const changes = { ...more, OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...own, plugin }) };
  const replaced = Object.fromEntries(Object.keys(changes).map((name) => [name, env[name] ?? ""]));
  return { ...changes, BATON_OPENCODE: JSON.stringify({ ...values, replaced }) };
}

/**
 * The UI takes one config from a variable. If the user has set that, the result has a copy to write
 * into `folder`, with Baton's plugin added.
 */
export function uiConfig(
  { env, cwd }: Place,
  folder?: string,
): { path: string; files?: Record<string, string> } {
  if (!env.OPENCODE_TUI_CONFIG) return { path: pluginPath("tui.json") };
  const theirs = resolve(cwd, env.OPENCODE_TUI_CONFIG);
  if (!folder) {
    throw refuse(
      "invalid-env",
      "hcn needs OPENCODE_TUI_CONFIG for its own plugin. Pass --env OPENCODE_TUI_CONFIG=, or use `hcom resume`.",
    );
  }
  // The copy lies in another folder, so a plugin's relative path must become absolute.
  const whole = (spec: unknown): unknown => {
    if (Array.isArray(spec)) return spec.with(0, whole(spec[0]));
    return /^\.\.?\//.test(String(spec)) ? resolve(dirname(theirs), String(spec)) : spec;
  };
  const own = readConfigFile(theirs) ?? {};
  const plugin = [...asList(own.plugin).map(whole), pluginPath("ui.js")];
  const path = `${folder}/tui.json`;
  return { path, files: { [path]: JSON.stringify({ ...own, plugin }) } };
}
