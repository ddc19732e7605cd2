/**
 * The hooks through which a Codex UI reports to its launcher. They are given as config for one
 * launch, together with the hashes that make Codex trust them.
 */
import { sha256 } from "../../system/digest.ts";
import { asList, asObject, type JsonObject } from "../../system/json.ts";
import { shellWords } from "../../system/text.ts";
import { GATE_SECONDS, hookGroup } from "../hook_settings.ts";
import type { NativeOption } from "../options.ts";
import type { Tracking } from "../tui.ts";
import { flagSettings } from "./config.ts";
import { FLAG_LAYER } from "./replay.ts";

/**
 * The hash by which Codex trusts a command hook. `event` is in snake case, and the keys must stay
 * in the order in which Codex hashes them.
 */
async function hookHash(event: string, command: string, timeout: number): Promise<string> {
  const hooks = [{ async: false, command, timeout, type: "command" }];
  return `sha256:${await sha256(JSON.stringify({ event_name: event, hooks }))}`;
}

/** The config that adds the hooks. Each comes after any that `-c` flags give for the same event. */
export async function trackingConfig(
  { receiver, post, gate }: Tracking,
  options: NativeOption[],
): Promise<JsonObject> {
  const report = shellWords(receiver);
  // This hook runs after every tool call, so it starts the receiver only if mail is waiting.
  const fetchMail = `test -e ${shellWords([post.parcel])} && exec ${report}; exec cat >/dev/null`;
  const hooks = [
    ["SessionStart", "session_start", report],
    ["PermissionRequest", "permission_request", report],
    ["PostToolUse", "post_tool_use", fetchMail],
    ["UserPromptSubmit", "user_prompt_submit", shellWords(gate)],
  ];
  const own = asObject(flagSettings(options).hooks);
  const state = { ...asObject(own.state) };
  const config: JsonObject = { "hooks.state": state };
  for (const [event, key, command] of hooks) {
    const groups = asList(own[event]);
    config[`hooks.${event}`] = [...groups, hookGroup(command, GATE_SECONDS)];
    state[`${FLAG_LAYER}:${key}:${groups.length}:0`] = {
      trusted_hash: await hookHash(key, command, GATE_SECONDS),
    };
  }
  return config;
}
