/** Works out where each of Pi's providers sends its requests, from variables and `models.json`. */
import { asList, asObject, asText } from "../../system/json.ts";
import { AWS, endpointOf, matching, type Routing } from "../endpoint.ts";
import { without } from "../options.ts";
import { declaredProviders } from "./models_file.ts";
import { agentFolder } from "./store.ts";

const AZURE = /^AZURE_OPENAI_(BASE_URL|ENDPOINT|RESOURCE_NAME)$/;
const CLOUDFLARE = /^CLOUDFLARE_(ACCOUNT|GATEWAY)_ID$/;

/** The built-in providers whose address or account comes from variables. */
const BUILT_IN: Record<string, { where?: RegExp; keys: readonly string[] }> = {
  anthropic: { keys: ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN"] },
  openai: { keys: [] },
  azure: { where: AZURE, keys: ["AZURE_OPENAI_API_KEY"] },
  "azure-openai-responses": { where: AZURE, keys: ["AZURE_OPENAI_API_KEY"] },
  "amazon-bedrock": AWS,
  "google-vertex": {
    where: /^(GOOGLE_CLOUD_(PROJECT|LOCATION)|GCLOUD_PROJECT)$/,
    keys: ["GOOGLE_CLOUD_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS"],
  },
  "cloudflare-ai-gateway": { where: CLOUDFLARE, keys: ["CLOUDFLARE_API_KEY"] },
  "cloudflare-workers-ai": { where: CLOUDFLARE, keys: ["CLOUDFLARE_API_KEY"] },
  "llama.cpp": { where: /^LLAMA_BASE_URL$/, keys: ["LLAMA_API_KEY"] },
};

export const routing: Routing = {
  withoutKeys: (options) => without("--api-key", options),

  endpoints(place, options) {
    const { env } = place;
    const declared = declaredProviders(agentFolder(place, options));
    return Object.fromEntries(
      Object.keys({ ...BUILT_IN, ...declared }).map((name) => {
        const { baseUrl, models, apiKey } = asObject(declared[name]);
        const { where, keys = [] } = BUILT_IN[name] ?? {};
        const ofModels = asList(models).map(asObject)
          .map(({ id, baseUrl }) => [`the baseUrl of ${name}/${id}`, baseUrl]);
        const settings = {
          [`the baseUrl of ${name}`]: baseUrl,
          ...Object.fromEntries(ofModels),
          ...(where && matching(env, where)),
        };
        const variable = /^\$\{?(\w+)\}?$/.exec(asText(apiKey) ?? "")?.[1] ??
          `${name.toUpperCase().replaceAll("-", "_")}_API_KEY`;
        return [name, endpointOf(settings, env, [variable, ...keys])];
      }),
    );
  },
};
