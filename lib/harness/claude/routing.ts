/** Works out where Claude's requests go, from its variables and its settings. */
import { asObject, parseObject } from "../../system/json.ts";
import { AWS, type Endpoint, endpointOf, matching, type Routing } from "../endpoint.ts";
import { settingsVariables } from "./settings.ts";
import type { ClaudeSession } from "./transcript.ts";

const BASE_URL = "ANTHROPIC_BASE_URL";
/** The variables that decide the endpoint, whichever cloud is in use. */
const ALWAYS =
  /^ANTHROPIC_(BASE_URL|UNIX_SOCKET|PROFILE|CONFIG_DIR|ORGANIZATION_ID|WORKSPACE_ID)$|^CLAUDE_CODE_USE_GATEWAY$/;
const KEYS = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "ANTHROPIC_IDENTITY_TOKEN",
];

/**
 * Each cloud, by the name that a transcript gives it: the variable that turns it on, the variables
 * that then decide the endpoint, and those that hold its keys.
 */
const CLOUDS: Record<string, { on: string; where: RegExp[]; keys: readonly string[] }> = {
  bedrock: {
    on: "CLAUDE_CODE_USE_BEDROCK",
    where: [/^ANTHROPIC_BEDROCK_\w*BASE_URL$/, AWS.where],
    keys: AWS.keys,
  },
  anthropicAws: {
    on: "CLAUDE_CODE_USE_ANTHROPIC_AWS",
    where: [/^ANTHROPIC_AWS_(BASE_URL|WORKSPACE_ID)$/, AWS.where],
    keys: AWS.keys,
  },
  vertex: {
    on: "CLAUDE_CODE_USE_VERTEX",
    where: [/^(ANTHROPIC_VERTEX_(BASE_URL|PROJECT_ID)|CLOUD_ML_REGION|GOOGLE_CLOUD_PROJECT)$/],
    keys: ["GOOGLE_APPLICATION_CREDENTIALS"],
  },
  foundry: {
    on: "CLAUDE_CODE_USE_FOUNDRY",
    where: [/^ANTHROPIC_FOUNDRY_(BASE_URL|RESOURCE)$/],
    keys: ["ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN"],
  },
};

const ALL_KEYS = [
  ...KEYS,
  ...Object.values(CLOUDS).flatMap(({ keys }) => keys),
  "AWS_SECRET_ACCESS_KEY",
];

/** The kind of endpoint, in a transcript's words. */
function routeOf({ where }: Endpoint): string {
  const isCustom = Object.entries(where).some(([name, value]) =>
    /_(BASE_URL|SOCKET)$/.test(name) && value !== "https://api.anthropic.com"
  );
  if (isCustom) return "customEndpoint";
  return Object.keys(CLOUDS).find((name) => CLOUDS[name].on in where) ?? "anthropic";
}

function described(route: string): string {
  if (route === "customEndpoint") return `an endpoint of your own (${BASE_URL})`;
  return route === "anthropic" ? "Anthropic" : `${route} (${CLOUDS[route].on})`;
}

export const routing: Routing<ClaudeSession> = {
  endpoints(place, options) {
    const layers = settingsVariables(place, options);
    const all: Record<string, unknown> = Object.assign({}, place.env, ...layers);
    const clouds = Object.values(CLOUDS).filter(({ on }) =>
      /^(1|true|yes|on)$/i.test(String(all[on]))
    );
    const settings = matching(all, ALWAYS);
    for (const { on, where } of clouds) {
      Object.assign(settings, { [on]: "1" }, ...where.map((names) => matching(all, names)));
    }
    // Claude does not use the shell's value of a key that a settings file also sets.
    const keys = [...KEYS, ...clouds.flatMap(({ keys }) => keys)]
      .filter((name) => !layers.some((layer) => name in layer));
    return { "": endpointOf(settings, place.env, keys) };
  },

  withoutKeys: (options) =>
    options.map((option) => {
      if (option[0] !== "--settings") return option;
      const settings = parseObject(option[1]);
      const entries = Object.entries(asObject(settings?.env));
      const kept = entries.filter(([name]) => !ALL_KEYS.includes(name));
      return kept.length === entries.length
        ? option
        : ["--settings", JSON.stringify({ ...settings, env: Object.fromEntries(kept) })];
    }),

  contradiction({ route }, now) {
    const isKnown = route === "customEndpoint" || route === "anthropic" ||
      Object.hasOwn(CLOUDS, route ?? "");
    if (!route || !isKnown || route === routeOf(now)) return undefined;
    return `it ran against ${described(route)}, and would now go to ${described(routeOf(now))}`;
  },
};
