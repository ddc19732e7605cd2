import type { JsonObject } from "../../system/json.ts";
import { shellWords } from "../../system/text.ts";
import { asData } from "../dialect.ts";
import { listed, type NativeOption, without } from "../options.ts";
import {
  badLaunch,
  hookGroup,
  type Tracking,
  type Tui,
  type TuiCommand,
  type TuiStart,
} from "../tui.ts";
import { type CodexConfig, isUnattended, readConfig } from "./config.ts";
import { GRAMMAR } from "./grammar.ts";
import { grantOf } from "./grant.ts";
import { hookHash } from "./hook_trust.ts";
import { nativeBinary } from "./launcher.ts";
import { configFlags, modelConfig, permissionFlags } from "./overrides.ts";
import { FLAG_LAYER, resumeConfig, SERVER_FLAGS, setsKey, unrecorded } from "./replay.ts";
import type { CodexSession } from "./rollout.ts";

/** The flags that are known to mean the same when the UI is a client of a server. */
const SAME_ON_A_SERVER =
  `${SERVER_FLAGS} -m --model -s --sandbox -a --ask-for-approval --yolo -i --image
  --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --no-alt-screen -p --profile`;
/** The keys of a profile that such a client passes on. */
const PASSED_ON = /^(approval_policy|sandbox_mode|model|model_reasoning_effort)$/;
const HOOK_SECONDS = 30;

async function trackingConfig({ report }: Tracking): Promise<JsonObject> {
  const command = shellWords(report);
  const trusted_hash = await hookHash("session_start", command, HOOK_SECONDS);
  return {
    "hooks.SessionStart": [hookGroup(command, HOOK_SECONDS)],
    "hooks.state": { [`${FLAG_LAYER}:session_start:0:0`]: { trusted_hash } },
  };
}

/**
 * Whether the agent may have the private server that a reset needs. A client of a server loses
 * permission profiles and most of `--profile`, so only an agent that nothing can widen gets one.
 * After a resume, that client's `/clear` takes the config, which must then agree with the session.
 */
function mayHaveServer(
  options: NativeOption[],
  config: CodexConfig,
  saved?: CodexSession,
): boolean {
  if (!isUnattended(config) || without(SAME_ON_A_SERVER, options).length > 0) return false;
  if (!Object.keys(config.profile?.settings ?? {}).every((key) => PASSED_ON.test(key))) {
    return false;
  }
  return !saved ||
    (saved.sandbox.mode === "danger-full-access" && saved.approvalPolicy === "never" &&
      saved.provider === (config.settings.model_provider ?? "openai"));
}

async function command(
  { place, saved, fork, options, prompt, tracking }: TuiStart<CodexSession>,
): Promise<TuiCommand> {
  const own = saved ? unrecorded(options) : options;
  if (tracking && own.some((option) => setsKey(option, /^hooks(\.SessionStart)?\s*=/))) {
    throw badLaunch(
      "hcom uses -c hooks.SessionStart itself. Put your own hook in hooks.json, where it still runs.",
    );
  }
  const config = (saved ? resumeConfig : readConfig)(place, own);
  const verb = saved ? [fork ? "fork" : "resume"] : [];
  // Naming a model swaps a saved null effort for the config's. A fork restores nothing by itself.
  const keepsEffort = saved?.effort !== null ||
    config.settings.model_reasoning_effort === undefined;
  const model = saved && (fork || keepsEffort) ? configFlags(modelConfig(saved)) : [];
  const permissions = saved ? permissionFlags(saved, grantOf(saved, place, config)) : [];
  const hooks = tracking ? configFlags(await trackingConfig(tracking)) : [];
  const operands = [
    "-C",
    place.cwd,
    "--",
    ...(saved ? [saved.id] : []),
    ...(prompt ? [asData(prompt, "!")] : []),
  ];
  if (!tracking || !mayHaveServer(own, config, saved)) {
    // A shared daemon would keep the thread, and run it with another terminal's environment.
    return {
      args: [
        ...verb,
        "--no-daemon",
        ...own.flat(),
        ...model,
        ...permissions,
        ...hooks,
        ...operands,
      ],
    };
  }
  const socket = `${tracking.folder}/codex.sock`;
  const shared = own.filter(([name]) => listed(SERVER_FLAGS, name)).flat();
  return {
    args: [...verb, "--remote", `unix://${socket}`, ...own.flat(), ...model, ...operands],
    server: {
      socket,
      args: ["app-server", ...shared, ...permissions, ...hooks, "--listen", `unix://${socket}`],
    },
  };
}

export const tui: Tui<CodexSession> = {
  interface: "codex-cli",
  unwrap: nativeBinary,
  command,
  grammar: GRAMMAR,
};
