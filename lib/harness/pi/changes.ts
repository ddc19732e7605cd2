/** Applies `--model` and `--effort` to a Pi session that is resumed. */
import { refuse } from "../../system/refusal.ts";
import { type Changes, oneOf } from "../changes.ts";
import type { SavedSession } from "../saved.ts";
import { THINKING_LEVELS } from "./entries.ts";
import { declaredModels, declaredProviders } from "./models_file.ts";
import { agentFolder } from "./store.ts";

/**
 * The provider and model that `typed` names: `PROVIDER/MODEL`, or a model of `own`, the session's
 * provider. A history therefore goes to another provider only if that provider is named.
 */
function modelNamed(typed: string, own: string | null, folder: string): Partial<SavedSession> {
  const declared = declaredProviders(folder);
  const modelsOf = (provider: string | null): unknown[] =>
    declaredModels(declared[provider ?? ""]).map(({ id }) => id);
  const split = modelsOf(own).includes(typed) ? null : /^([^/]+)\/(.+)$/.exec(typed);
  const [provider, model] = split ? split.slice(1) : [own, typed];
  // Pi has its built-in providers' models, and checks those itself.
  if (modelsOf(provider).length === 0 || modelsOf(provider).includes(model)) {
    return { provider, model };
  }
  throw refuse(
    "invalid-request",
    `${provider} has no model ${model}. Name one as PROVIDER/MODEL, from \`pi --list-models\`.`,
  );
}

export const changes: Changes = {
  model: (saved, { model, effort }, { place, options }) => ({
    ...(model !== undefined && modelNamed(model, saved.provider, agentFolder(place, options))),
    ...(effort !== undefined && { effort: oneOf("effort", effort, THINKING_LEVELS) }),
  }),
  movesByFork: true,
};
