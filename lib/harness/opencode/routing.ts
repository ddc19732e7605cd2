/** Where OpenCode sends each provider's requests, from its config and its variables. */
import { asObject, asText, type JsonObject, parseLoosely } from "../../system/json.ts";
import { AWS, endpointOf, LEFT_OUT, matching, type Routing } from "../endpoint.ts";
import { configLayers } from "./config.ts";

/** The built-in providers whose address or account comes from variables. */
const BUILT_IN: Record<string, { where: RegExp; keys: readonly string[] }> = {
  anthropic: { where: /^ANTHROPIC_BASE_URL$/, keys: [] },
  openai: { where: /^OPENAI_BASE_URL$/, keys: [] },
  azure: { where: /^AZURE_RESOURCE_NAME$/, keys: [] },
  "amazon-bedrock": AWS,
  "google-vertex": {
    where: /^GOOGLE_(CLOUD|VERTEX)_(PROJECT|LOCATION)$/,
    keys: ["GOOGLE_APPLICATION_CREDENTIALS"],
  },
};

const VARIABLE = /\{env:(\w+)\}/g;

/**
 * The inline config may hold a key, so it is not stored, and an agent cannot be given it again. Its
 * rules are recorded as a checksum, so that a resume without them is refused.
 */
function inlineRules(content = ""): Record<string, string> {
  const { permission, agent, tools } = parseLoosely(content) ?? {};
  if (!permission && !agent && !tools) return {};
  const sum = [...JSON.stringify([permission, agent, tools])]
    .reduce((sum, letter) => Math.imul(sum, 31) + letter.charCodeAt(0) >>> 0, 0);
  return { OPENCODE_CONFIG_CONTENT: `${LEFT_OUT}rules ${sum.toString(16)}` };
}

export const routing: Routing = {
  withoutKeys: (options) => [...options],

  endpoints(place) {
    const { env } = place;
    const layers = configLayers(place).map(({ provider }) => asObject(provider));
    return Object.fromEntries(
      Object.keys(Object.assign({}, BUILT_IN, ...layers)).map((name) => {
        const own = layers.map((layer) => asObject(layer[name]));
        const options: JsonObject = Object.assign(
          {},
          ...own.map(({ options }) => asObject(options)),
        );
        const address = asText(
          options.baseURL ?? options.endpoint ?? own.findLast(({ api }) => api)?.api,
        );
        const { where, keys = [] } = BUILT_IN[name] ?? {};
        const settings = {
          [`the baseURL of ${name}`]: address?.replace(
            VARIABLE,
            (_, variable) => env[variable] ?? "",
          ),
          ...(where && matching(env, where)),
          ...inlineRules(env.OPENCODE_CONFIG_CONTENT),
        };
        const named = [...String(options.apiKey).matchAll(VARIABLE)].map(([, variable]) =>
          variable
        );
        const usual = [`${name.toUpperCase().replaceAll("-", "_")}_API_KEY`, ...keys];
        return [name, endpointOf(settings, env, options.apiKey ? named : usual)];
      }),
    );
  },
};
