/** Whether a harness would really run the gate. Hooks fail open, so a reset is refused otherwise. */
import { configServer, promptHooks, willRun } from "../harness/codex/hook_list.ts";
import type { RuntimeName } from "../harness/runtime.ts";
import { RUNTIMES } from "../harness/runtimes.ts";
import type { Place } from "../harness/session.ts";
import { askHarness } from "../harness/version.ts";
import { which } from "../system/executable.ts";
import { readObject } from "../system/files.ts";
import { asList, asObject, asText, parseObject } from "../system/json.ts";
import { dirname, resolve } from "../system/paths.ts";
import { commandLine, executableOf } from "../system/process.ts";
import type { RpcClient } from "../system/rpc_client.ts";
import { shellWords } from "../system/text.ts";
import { PREFIX } from "./envelope.ts";
import { readSettings } from "./hook_install.ts";
import { eventsFor, installedCommand, installedIn } from "./hook_settings.ts";

export interface HookStatus {
  harness: RuntimeName;
  file: string;
  installed: boolean;
  /** Why it would not run; null if it would. */
  problem: string | null;
}

/** The running harness, whose own flags and server count too. */
export interface Running {
  pid: number;
  server?: RpcClient;
}

/** The adapter as shell text, or a problem. */
type Finding = { adapter: string } | { problem: string };

const MISSING = { problem: "the hook is not installed" };

function claudeHook(place: Place, running?: Running): Finding {
  const home = RUNTIMES.claude.home(place);
  const argv = running
    ? commandLine(running.pid).flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word)
    : [];
  const values = (flag: string): string[] => argv.filter((_, at) => argv[at - 1] === flag);
  const user = readSettings(RUNTIMES.claude.hooksFile(place)).settings;
  const passed = values("--settings").slice(-1).map((value) =>
    parseObject(value) ?? readObject(resolve(place.cwd, value))
  );
  const layers = [
    user,
    readObject(`${place.cwd}/.claude/settings.json`),
    readObject(`${place.cwd}/.claude/settings.local.json`),
    ...passed,
  ];
  if (layers.findLast((layer) => layer?.disableAllHooks !== undefined)?.disableAllHooks) {
    return { problem: "disableAllHooks is set" };
  }
  if (argv.includes("--bare") || argv.includes("--safe-mode")) {
    return { problem: "Claude was started with its hooks off" };
  }
  const loadsUser = values("--setting-sources").every((sources) => sources.includes("user"));
  const own = loadsUser && eventsFor("claude").every((event) => installedIn(user, event)) &&
    installedIn(user);
  if (own) return own;
  const installs =
    asObject(readObject(`${home}/plugins/installed_plugins.json`)?.plugins)["baton@baton"];
  const enabled = loadsUser && asObject(user.enabledPlugins)["baton@baton"] === true;
  const plugin = [
    ...values("--plugin-dir"),
    ...asList(enabled && installs).map((install) => String(asObject(install).installPath)),
  ]
    .map((folder) => resolve(place.cwd, folder)).find((folder) =>
      readObject(`${folder}/.claude-plugin/plugin.json`)?.name === "baton"
    );
  return plugin ? { adapter: shellWords([`${plugin}/reset-hook`]) } : MISSING;
}

async function grokHook(place: Place, running?: Running): Promise<Finding> {
  const own = installedIn(readSettings(RUNTIMES.grok.hooksFile(place)).settings);
  if (!own) return MISSING;
  const program = running ? executableOf(running.pid) : which("grok", place.env, place.cwd);
  const { hooks } = parseObject(
    program && await askHarness(program, ["inspect", "--json"], place.env, place.cwd) || "",
  ) ?? {};
  const enabled = asList(hooks).map(asObject).some(({ event, target, compatibilityStatus }) =>
    event === "user_prompt_submit" && installedCommand({ command: target }) &&
    compatibilityStatus === "enabled"
  );
  return enabled ? own : { problem: "`grok inspect` does not show the hook as enabled" };
}

async function codexHook(place: Place, running?: Running): Promise<Finding> {
  await using own = running?.server ? undefined : await configServer(place);
  const server = running?.server ?? own;
  if (!server) return { problem: "Codex is not on PATH" };
  const ours = (await promptHooks(server, place.cwd)).flatMap((hook) => {
    const fromPlugin = asText(hook.pluginId)?.startsWith("baton@") &&
      shellWords([`${dirname(dirname(String(hook.sourcePath)))}/reset-hook`]);
    const adapter = fromPlugin || (hook.source === "user" && installedCommand(hook)?.adapter);
    return adapter ? { adapter, runs: willRun(hook) } : [];
  });
  return ours.find(({ runs }) => runs) ??
    (ours.length > 0 ? { problem: "Codex does not trust the hook, or has it disabled" } : MISSING);
}

const FINDERS = { claude: claudeHook, codex: codexHook, grok: grokHook };

/** Runs the adapter on an empty envelope, which only a working verifier refuses by name. */
async function verifies(adapter: string, { env, cwd }: Place): Promise<boolean> {
  const payload = JSON.stringify({ session_id: "check", prompt: `check\n${PREFIX} {}` });
  const answer = await askHarness(
    "/bin/sh",
    ["-c", `printf %s "$0" | ${adapter}`, payload],
    env,
    cwd,
  );
  return answer?.includes("(invalid_reset_receipt)") === true;
}

export async function hookStatus(
  harness: RuntimeName,
  place: Place,
  running?: Running,
): Promise<HookStatus> {
  const found = await FINDERS[harness](place, running);
  const file = RUNTIMES[harness].hooksFile(place);
  const installed = "adapter" in found || installedIn(readSettings(file).settings) !== undefined;
  const problem = "problem" in found
    ? found.problem
    : await verifies(found.adapter, place)
    ? null
    : `${found.adapter} is missing or cannot verify`;
  return { harness, file, installed, problem };
}
