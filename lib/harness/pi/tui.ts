/** Builds the command that starts Pi's UI, with the extensions that hcom needs in it. */
import { asText, type JsonObject } from "../../system/json.ts";
import { refuse } from "../../system/refusal.ts";
import { asData } from "../dialect.ts";
import { ENVELOPE_PREFIX } from "../envelope_prefix.ts";
import { lastValue, type NativeOption, splitForeign, without } from "../options.ts";
import { reporterModule } from "../reporter_module.ts";
import type { SavedSession } from "../saved.ts";
import type { Place } from "../session.ts";
import type { Tracking, Tui, TuiCommand, TuiStart } from "../tui.ts";
import { modelFlags, RECORDED } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import { declaredModels, declaredProviders } from "./models_file.ts";
import { agentFolder } from "./store.ts";

/**
 * Refuses a resume that would get another model. Pi takes `--model` as a fuzzy pattern, so once the
 * saved model has left `models.json`, it would pick one whose name contains the saved name.
 */
function assertExactModel({ model, provider }: SavedSession, folder: string): void {
  if (model === null || provider === null) return;
  const known = declaredModels(declaredProviders(folder)[provider]);
  const similar = known.find(({ id, name }) =>
    `${id}\n${name ?? ""}`.toLowerCase().includes(model.toLowerCase())
  );
  if (!similar || known.some(({ id }) => id === model)) return;
  throw refuse(
    "settings-unavailable",
    `The saved model ${provider}/${model} is no longer in Pi's models.json, and Pi would use ` +
      `${asText(similar.id)}. Add it again, or choose another in Pi itself.`,
  );
}

/** What the launch's flags chose for every conversation, and the file that chooses the rest. */
function launchChoices(place: Place, options: NativeOption[]): JsonObject {
  const last = (flag: string): string | undefined => lastValue(flag, options);
  return {
    flags: { provider: last("--provider"), model: last("--model"), thinking: last("--thinking") },
    userSettings: `${agentFolder(place, options)}/settings.json`,
  };
}

/**
 * The text of each extension, by path, in the order in which they must run. The inbox comes after
 * `switching.js`, so that the settings that a clear carries over replace a new conversation's defaults.
 */
function extensionsFor(
  { folder, reportFile, lister, post, gate }: Tracking,
  launch: JsonObject | null,
): Record<string, string> {
  const module = (script: string, values: JsonObject): string =>
    reporterModule(import.meta.resolve(`./${script}.js`), values);
  return {
    [`${folder}/hcom.mjs`]: module("reporter", { REPORT_FILE: reportFile }),
    [`${folder}/hcom-sessions.mjs`]: module("switching", { LISTER: lister, LAUNCH: launch }),
    [`${folder}/hcom-inbox.mjs`]: module("inbox", { POST: post }),
    [`${folder}/hcom-gate.mjs`]: module("gate", { GATE: gate, ENVELOPE_PREFIX }),
  };
}

function command(
  { place, saved, fork, options, prompt, tracking }: TuiStart<SavedSession>,
): TuiCommand {
  if (saved) assertExactModel(saved, agentFolder(place, options));
  const session = saved && !saved.isCleared ? [fork ? "--fork" : "--session", saved.location] : [];
  const extensions = tracking &&
    extensionsFor(tracking, saved?.model ? launchChoices(place, options) : null);
  return {
    args: [
      ...without(saved?.model ? RECORDED : "", options).flat(),
      ...session,
      // Pi restores the thinking level itself, so a huge session need not be searched for it.
      ...(saved ? modelFlags(saved) : []),
      ...Object.keys(extensions ?? {}).flatMap((script) => ["-e", script]),
      ...(prompt ? ["--", asData(prompt, "@/")] : []),
    ],
    files: extensions,
  };
}

export const tui: Tui = {
  command,
  grammar: GRAMMAR,
  withSettings(options, settings) {
    const chosen = splitForeign(GRAMMAR, modelFlags(settings));
    return settings.model ? [...without(RECORDED, options), ...chosen] : options;
  },
};
