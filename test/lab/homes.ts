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
