import { asList, asObject, asText } from "../../system/json.ts";
import { refuse } from "../../system/refusal.ts";
import { asData } from "../dialect.ts";
import { without } from "../options.ts";
import { reporterModule } from "../report.ts";
import type { SavedSession } from "../saved.ts";
import type { Place } from "../session.ts";
import type { Tui, TuiCommand, TuiStart } from "../tui.ts";
import { modelFlags, RECORDED } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import { declaredProviders } from "./routing.ts";
import { agentFolder } from "./store.ts";

/** `--model` is a fuzzy pattern: once the saved model has left `models.json`, a longer name wins. */
function assertExactModel({ model, provider }: SavedSession, place: Place): void {
  if (model === null || provider === null) return;
  const declared = asObject(declaredProviders(agentFolder(place))[provider]);
  const known = asList(declared.baseUrl && declared.models).map(asObject);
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

function command(
  { place, saved, fork, options, prompt, tracking }: TuiStart<SavedSession>,
): TuiCommand {
  if (saved) assertExactModel(saved, place);
  const script = `${tracking?.folder}/hcom.js`;
  return {
    args: [
      ...without(saved?.model ? RECORDED : "", options).flat(),
      // Pi restores the thinking level itself, so a huge session need not be searched for it.
      ...(saved ? [fork ? "--fork" : "--session", saved.location, ...modelFlags(saved)] : []),
      ...(tracking ? ["-e", script] : []),
      ...(prompt ? ["--", asData(prompt, "@/")] : []),
    ],
    files: tracking &&
      {
        [script]: reporterModule(import.meta.resolve("./reporter.js"), {
          REPORT_FILE: tracking.reportFile,
        }),
      },
  };
}

export const tui: Tui = {
  command,
  grammar: GRAMMAR,
};
