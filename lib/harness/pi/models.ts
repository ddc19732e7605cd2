/** Lists the models that Pi's files declare, without running Pi. */
import { readObject } from "../../system/files.ts";
import { asList, asObject, isObject, type JsonObject } from "../../system/json.ts";
import type { Models, StoredModels } from "../descriptor.ts";
import { isSetting } from "../saved.ts";
import { readModelsFile } from "./models_file.ts";
import { agentFolder } from "./store.ts";

function isName(value: unknown): value is string {
  return isSetting(value) && !/\p{Cc}/u.test(value);
}

/** Pi's catalogues also hold models that cannot chat, such as those that draw. */
function chatModels(providers: JsonObject): StoredModels["models"] {
  return Object.entries(providers).flatMap(([provider, entry]) =>
    asList(asObject(entry).models).map(asObject).flatMap(({ id, type = "chat" }) =>
      type === "chat" && isName(provider) && isName(id) ? { provider, model: id } : []
    )
  );
}

function providersIn(read: () => unknown): JsonObject | undefined {
  try {
    const providers = read();
    return isObject(providers) ? providers : undefined;
  } catch {
    return undefined;
  }
}

export const models: Models = (place) => {
  const folder = agentFolder(place);
  const files = Object.entries({
    "models.json": providersIn(() => readModelsFile(folder)?.providers),
    "models-store.json": providersIn(() => readObject(`${folder}/models-store.json`)),
  });
  return {
    models: files.flatMap(([, providers = {}]) => chatModels(providers)),
    skipped: files.flatMap(([name, providers]) => providers ? [] : name),
  };
};
