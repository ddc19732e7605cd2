/** The settings that point each harness at the scripted model and keep its dialogs away. */
import type { Lab } from "./lab.ts";

/** Replaces Codex's config; `settings` are its top-level keys and `tables` is further TOML. */
export function configureCodex(lab: Lab, settings: Record<string, unknown> = {}, tables = "") {
  const top = { model: "first-model", model_provider: "first", ...settings };
  const provider = (name: string) => `
[model_providers.${name}]
name = "${name}"
base_url = "${lab.model.url}/${name}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;
  lab.write(
    `${lab.home}/.codex/config.toml`,
    `${Object.entries(top).map(([key, value]) => `${key} = ${JSON.stringify(value)}`).join("\n")}
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.apps = false
features.daemon_auto_start = false
features.request_permissions_tool = true
features.default_mode_request_user_input = true
${"features.plugins" in top ? "" : "features.plugins = false"}

[projects.${JSON.stringify(lab.cwd)}]
trust_level = "trusted"
${provider("first")}${provider("second")}${tables}`,
  );
}

/** Replaces Pi's providers, each a list of model ids, and its settings. */
export function configurePi(
  lab: Lab,
  models: Record<string, string[]> = { first: ["alpha", "beta"], second: ["gamma"] },
  settings: Record<string, unknown> = { defaultProvider: "first", defaultModel: "alpha" },
) {
  const providers = Object.entries(models).map(([name, ids]) => [name, {
    baseUrl: `${lab.model.url}/${name}`,
    api: "anthropic-messages",
    apiKey: "dummy-key",
    models: ids.map((id) => ({ id, reasoning: true })),
  }]);
  // Pi finds Claude's dummy key, and would take it to Anthropic's own address.
  providers.push(["anthropic", { baseUrl: `${lab.model.url}/anthropic` }]);
  lab.write(`${lab.home}/.pi/agent/models.json`, { providers: Object.fromEntries(providers) });
  lab.write(`${lab.home}/.pi/agent/settings.json`, settings);
}

export function configureClaude(lab: Lab) {
  lab.write(`${lab.home}/.claude.json`, {
    hasCompletedOnboarding: true,
    projects: { [lab.cwd]: { hasTrustDialogAccepted: true } },
  });
  Object.assign(lab.env, {
    ANTHROPIC_BASE_URL: `${lab.model.url}/claude`,
    ANTHROPIC_AUTH_TOKEN: "dummy-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
  });
}

export function configureGrok(lab: Lab) {
  lab.write(
    `${lab.home}/.grok/config.toml`,
    `[cli]
auto_update = false

[models]
default = "scripted"

[model.scripted]
model = "scripted"
base_url = "${lab.model.url}/grok/v1"
api_backend = "messages"
api_key = "dummy-key"
context_window = 200000
`,
  );
}

/** Replaces OpenCode's config; `settings` go over its top-level keys. */
export function configureOpenCode(
  lab: Lab,
  settings: Record<string, unknown> = {},
  more: string[] = [],
) {
  const model = {
    reasoning: true,
    modalities: { input: ["text", "image"], output: ["text"] },
    limit: { context: 200_000, output: 32_000 },
    variants: { low: { effort: "low" }, high: { effort: "high" } },
  };
  const provider = (name: string, ...models: string[]) => [name, {
    npm: "@ai-sdk/anthropic",
    options: { baseURL: `${lab.model.url}/${name}/v1`, apiKey: "dummy-key" },
    models: Object.fromEntries(models.map((id) => [id, model])),
  }];
  lab.write(`${lab.home}/.config/opencode/opencode.json`, {
    $schema: "https://opencode.ai/config.json",
    model: "first/alpha",
    enabled_providers: ["first", "second"],
    provider: Object.fromEntries([
      provider("first", "alpha", "beta", ...more),
      provider("second", "gamma"),
    ]),
    ...settings,
  });
  // As after a first start with a network. Without this, each start tries the install again.
  const packages = { "": { dependencies: { "@opencode-ai/plugin": "*" } } };
  lab.write(`${lab.home}/.config/opencode/package-lock.json`, { packages });
  Deno.mkdirSync(`${lab.home}/.config/opencode/node_modules`, { recursive: true });
  Object.assign(lab.env, {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    npm_config_offline: "true",
  });
}
