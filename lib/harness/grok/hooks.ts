/** Whether Grok would run the gate. It loads Claude's hooks from their default place. */
import { homeOf } from "../../system/environment.ts";
import { which } from "../../system/executable.ts";
import { asList, asObject, parseObject } from "../../system/json.ts";
import { platform } from "../../system/process.ts";
import { installedCommand, installedIn, readSettings } from "../hook_settings.ts";
import { type Finding, type Hooks, NOT_INSTALLED, type Running } from "../hooks.ts";
import type { Place } from "../session.ts";
import { askHarness } from "../short_command.ts";

const file = ({ env }: Place): string => `${homeOf(env)}/.claude/settings.json`;

async function find(place: Place, running?: Running): Promise<Finding> {
  const own = installedIn(readSettings(file(place)).settings);
  if (!own) return NOT_INSTALLED;
  const program = running ? platform.executable(running.pid) : which("grok", place.env, place.cwd);
  const answer = program && await askHarness(program, ["inspect", "--json"], place.env, place.cwd);
  const { hooks } = parseObject(answer || "") ?? {};
  const enabled = asList(hooks).map(asObject).some(({ event, target, compatibilityStatus }) =>
    event === "user_prompt_submit" && installedCommand({ command: target }) &&
    compatibilityStatus === "enabled"
  );
  return enabled ? own : { problem: "`grok inspect` does not show the hook as enabled" };
}

export const hooks: Hooks = { file, events: ["UserPromptSubmit", "SessionStart"], find };
