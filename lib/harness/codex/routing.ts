/** Where Codex sends each provider's requests, according to its config and its environment. */
import { asObject, asText } from "../../system/json.ts";
import { AWS, endpointOf, type Endpoints, matching, type Routing } from "../endpoint.ts";
import { readConfig } from "./config.ts";
import { setsKey } from "./replay.ts";

const OPENAI_KEYS = ["OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"];

export const routing: Routing = {
  withoutKeys: (options) =>
    options.filter((option) =>
      !setsKey(option, /^model_providers\b.*(bearer_token|authorization|api.?key)/is)
    ),

  endpoints(place, options) {
    const { env } = place;
    const { settings } = readConfig(place, options);
    const { openai_base_url, chatgpt_base_url } = settings;
    const local = endpointOf(matching(env, /^CODEX_OSS_(BASE_URL|PORT)$/), env, []);
    const endpoints: Endpoints = {
      openai: endpointOf(
        {
          openai_base_url,
          chatgpt_base_url,
          ...matching(env, /^OPENAI_(BASE_URL|ORGANIZATION|PROJECT)$/),
        },
        env,
        OPENAI_KEYS,
      ),
      ollama: local,
      lmstudio: local,
    };
    const providers = { "amazon-bedrock": {}, ...asObject(settings.model_providers) };
    for (const [name, table] of Object.entries(providers)) {
      const { base_url, env_key, requires_openai_auth, aws } = asObject(table);
      const onAws = name === "amazon-bedrock" || aws !== undefined;
      const key = `model_providers.${name}`;
      endpoints[name] = endpointOf(
        {
          [`${key}.base_url`]: base_url,
          [`${key}.aws.profile`]: asObject(aws).profile,
          [`${key}.aws.region`]: asObject(aws).region,
          ...(onAws && matching(env, AWS.where)),
        },
        env,
        [
          asText(env_key) ?? "",
          ...(requires_openai_auth ? OPENAI_KEYS : []),
          ...(onAws ? AWS.keys : []),
        ],
      );
    }
    return endpoints;
  },
};
