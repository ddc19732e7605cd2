/** Finds out whether Codex would run the gate, `reset-hook`, and grants or withdraws its trust. */
import { ifPresent } from "../../system/files.ts";
import { asText, type JsonObject } from "../../system/json.ts";
import { dirname } from "../../system/paths.ts";
import { refuse } from "../../system/refusal.ts";
import { shellWords } from "../../system/text.ts";
import { installedCommand } from "../hook_settings.ts";
import {
  type Finding,
  type Hooks,
  NOT_INSTALLED,
  type Running,
  type TrustChange,
} from "../hooks.ts";
import type { Place } from "../session.ts";
import { configServer, promptHooks, setTrust, willRun } from "./hook_list.ts";
import { CodexServer } from "./server.ts";
import { codexHome } from "./store.ts";

const hooksFile = (place: Place): string => `${codexHome(place)}/hooks.json`;

/**
 * The gate's command, if this hook is Baton's: from its plugin, or installed in the user's file.
 */
function adapterOf(hook: JsonObject): string | undefined {
  if (asText(hook.pluginId)?.startsWith("baton@")) {
    return shellWords([`${dirname(dirname(String(hook.sourcePath)))}/reset-hook`]);
  }
  return hook.source === "user" ? installedCommand(hook)?.adapter : undefined;
}

async function find(place: Place, running?: Running): Promise<Finding> {
  const agentClient = running?.server instanceof CodexServer ? running.server.client : undefined;
  await using own = agentClient ? undefined : await configServer(place);
  const server = agentClient ?? own;
  if (!server) return { problem: "Codex is not on PATH" };
  const ours = (await promptHooks(server, place.cwd)).flatMap((hook) => {
    const adapter = adapterOf(hook);
    return adapter ? { adapter, runs: willRun(hook) } : [];
  });
  if (ours.length === 0) return NOT_INSTALLED;
  return ours.find(({ runs }) => runs) ??
    { problem: "Codex does not trust the hook, or has it disabled" };
}

async function trust(place: Place, trusted: boolean): Promise<TrustChange> {
  await using server = await configServer(place);
  if (!server && trusted) {
    throw refuse(
      "hook_not_installed",
      "The hook is written, but Codex is not on PATH to trust it. Install Codex, then run this again.",
    );
  }
  const file = hooksFile(place);
  const paths: unknown[] = [file, ifPresent(() => Deno.realPathSync(file))];
  // Trust only the entry in the user's own file, because a project could ship one that looks like
  // it.
  const ours = server &&
    (await promptHooks(server, place.cwd)).find((hook) =>
      installedCommand(hook) && hook.source === "user" && paths.includes(hook.sourcePath)
    );
  if (!ours && trusted) {
    throw refuse(
      "hook_not_installed",
      `Codex does not load ${file}. Check that its hooks feature is on.`,
    );
  }
  if (!server || !ours || willRun(ours) === trusted) return "unchanged";
  await setTrust(server, ours, trusted);
  return trusted ? "granted" : "withdrawn";
}

// `SessionStart` is not installed. Under a shared daemon a hook gets another pane's variables, so
// it could not say which pane a session is in.
export const hooks: Hooks = { file: hooksFile, events: ["UserPromptSubmit"], find, trust };
