/** Reads `models.json`, in which the user declares providers and models to Pi. */
import { ifPresent } from "../../system/files.ts";
import { asList, asObject, type JsonObject, parseLoosely } from "../../system/json.ts";
import { decode } from "../../system/text.ts";

/** The `models.json` of an agent folder, which may have `//` comments and trailing commas. */
export function readModelsFile(folder: string): JsonObject | undefined {
  const bytes = ifPresent(() => Deno.readFileSync(`${folder}/models.json`));
  return bytes && parseLoosely(decode(bytes));
}

export function declaredProviders(folder: string): JsonObject {
  return asObject(readModelsFile(folder)?.providers);
}

/** The models of one declared provider. They count only if it has an address of its own. */
export function declaredModels(provider: unknown): JsonObject[] {
  const { baseUrl, models } = asObject(provider);
  return baseUrl ? asList(models).map(asObject) : [];
}
