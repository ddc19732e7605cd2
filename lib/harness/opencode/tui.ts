import { ENVELOPE_PREFIX } from "../envelope_prefix.ts";
import { lastValue, without } from "../options.ts";
import type { Tui, TuiCommand, TuiStart } from "../tui.ts";
import { modelNamed } from "./changes.ts";
import { databasePath } from "./database.ts";
import { AUTO_FLAGS, GRAMMAR, VARIANT_FLAGS } from "./grammar.ts";
import { uiConfig, withServerPlugin } from "./plugins.ts";
import { AUTO, type OpenCodeSession } from "./sessions.ts";

/**
 * The UI has no flag for a variant, ignores `--model` on a resume, and keeps `--prompt` for whatever
 * session comes next. So its plugin applies the settings and gives the prompt.
 */
function command(
  { place, saved, fork, options, prompt, tracking }: TuiStart<OpenCodeSession>,
): TuiCommand {
  const session = saved?.isCleared ? undefined : saved;
  const { path, files } = uiConfig(place, tracking?.folder);
  const { provider, model, effort, agent, memory } = saved ?? {};
  const typed = lastValue("--model -m", options);
  const values = {
    start: {
      cwd: place.cwd,
      session: session && { id: session.id, isFork: fork, rules: session.rules },
      settings: saved ? { provider, model, effort, agent } : {
        ...(typed !== undefined && modelNamed(typed, null)),
        effort: lastValue(VARIANT_FLAGS, options),
        agent: lastValue("--agent", options),
      },
      memory,
      prompt: prompt ?? lastValue("--prompt", options),
    },
    tracking: tracking &&
      {
        ...tracking,
        database: databasePath(place),
        autoSuffix: AUTO,
        envelopePrefix: ENVELOPE_PREFIX,
      },
  };
  return {
    args: [
      // With mDNS in its config, the UI would listen on every address.
      "--no-mdns",
      ...without(`--prompt ${VARIANT_FLAGS} ${saved ? `--agent ${AUTO_FLAGS}` : ""}`, options)
        .flat(),
      ...saved?.isAuto ? ["--auto"] : [],
      ...session ? [`--session=${session.id}`, ...fork ? ["--fork"] : []] : [],
    ],
    env: { PWD: place.cwd, ...withServerPlugin(place, values, { OPENCODE_TUI_CONFIG: path }) },
    files,
  };
}

export const tui: Tui<OpenCodeSession> = {
  command,
  grammar: GRAMMAR,
  // OpenCode itself remembers the variant of each model.
  withSettings(options, { provider, model, permissions }) {
    if (!model || !permissions) return options;
    const isAuto = permissions.endsWith(AUTO);
    return [
      ...without(`--model -m --agent ${VARIANT_FLAGS} ${AUTO_FLAGS}`, options),
      ["--model", `${provider}/${model}`],
      ["--agent", isAuto ? permissions.slice(0, -AUTO.length) : permissions],
      ...isAuto ? [["--auto"] as [string]] : [],
    ];
  },
};
