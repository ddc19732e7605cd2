/** Builds the command that starts Codex's terminal UI on a new, resumed or forked thread. */
import { asList, asObject, parseObject } from "../../system/json.ts";
import { asData } from "../dialect.ts";
import { listed, type NativeOption, without } from "../options.ts";
import { redact } from "../redact.ts";
import type { Place } from "../session.ts";
import { askHarness } from "../short_command.ts";
import type { Tui, TuiCommand, TuiStart } from "../tui.ts";
import { type CodexConfig, flagSettings, isUnattended, readConfig } from "./config.ts";
import { GRAMMAR } from "./grammar.ts";
import { uiGrantOf } from "./grant.ts";
import { nativeBinary } from "./launcher.ts";
import { codex } from "./mod.ts";
import { configFlags, modelConfig, permissionFlags } from "./overrides.ts";
import { choosesModel, resumeConfig, SERVER_FLAGS, unrecorded } from "./replay.ts";
import type { CodexSession } from "./rollout.ts";
import { nameOf, runsUnattended } from "./sandbox.ts";
import { trackingConfig } from "./tracking.ts";

/** The flags that are known to mean the same when the UI is a client of a server. */
const SAME_ON_A_SERVER =
  `${SERVER_FLAGS} -m --model -s --sandbox -a --ask-for-approval --yolo -i --image
  --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --no-alt-screen -p --profile`;
/** The keys of a `--profile` file that the UI passes on to its server. */
const PASSED_ON = /^(approval_policy|sandbox_mode|model|model_reasoning_effort)$/;
const SANDBOX_FLAGS =
  "-s --sandbox --add-dir --approve-for-me --yolo --dangerously-bypass-approvals-and-sandbox";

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
  if (!saved) return true;
  return !saved.isChanged && runsUnattended(saved) &&
    saved.provider === (config.settings.model_provider ?? "openai");
}

/** The effort that Codex sends for one of its own models when nobody has chosen one. */
async function defaultEffort(model: string | null, { env, cwd }: Place): Promise<unknown> {
  const catalogue = parseObject(
    await askHarness("codex", ["debug", "models", "--bundled"], env, cwd) ?? "",
  );
  return asList(catalogue?.models).map(asObject).find(({ slug }) => slug === model)
    ?.default_reasoning_level;
}

/**
 * The flags that bring back a session's model, effort and provider. No flag can ask for "no
 * effort", and naming a model replaces that with the config's effort. `restoresItself` says that
 * Codex will resume the same thread, unchanged, and so can restore them without flags.
 */
async function modelFlags(
  saved: CodexSession,
  launched: NativeOption[],
  config: CodexConfig,
  place: Place,
  restoresItself: boolean,
): Promise<string[]> {
  // Flags are avoided where possible, because they also apply to the threads that `/clear` and
  // `/resume` go to.
  if (restoresItself && saved.wasWatched && !saved.planning && !choosesModel(launched)) return [];
  const chosen = modelConfig(saved);
  // A thread that began in plan mode has recorded no effort but that mode's.
  if (saved.planning) {
    chosen.model_reasoning_effort ??= flagSettings(launched).model_reasoning_effort;
  }
  if (
    chosen.model_reasoning_effort || config.settings.model_reasoning_effort === undefined ||
    saved.planning
  ) {
    return configFlags(chosen);
  }
  if (restoresItself) return [];
  return configFlags({
    ...chosen,
    model_reasoning_effort: await defaultEffort(saved.model, place),
  });
}

async function command(
  { place, saved, fork, options, prompt, tracking }: TuiStart<CodexSession>,
): Promise<TuiCommand> {
  const own = saved ? unrecorded(options) : options;
  const config = saved ? resumeConfig(place, own) : readConfig(place, own);
  const continued = saved?.isCleared ? undefined : saved?.id;
  const verb = continued ? [fork ? "fork" : "resume"] : [];
  const restoresItself = Boolean(continued) && !fork && !saved?.isChanged;
  const model = saved ? await modelFlags(saved, options, config, place, restoresItself) : [];
  const permissions = saved ? permissionFlags(saved, uiGrantOf(saved, place, config, options)) : [];
  const hooks = tracking ? configFlags(await trackingConfig(tracking, own)) : [];
  const folder = ["-C", place.cwd];
  const operands = [
    "--",
    ...(continued ? [continued] : []),
    ...(prompt ? [asData(prompt, "!")] : []),
  ];
  const settings = saved && {
    model: saved.model,
    effort: saved.effort,
    // Permissions that are in doubt stay so until a turn records them.
    permissions: saved.doubt ? null : nameOf(saved.sandbox),
  };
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
        // `-C` also applies to the threads that `/resume` goes to, so it is given only where Codex
        // would otherwise ask which folder to use.
        ...(saved && (saved.isChanged || saved.cwd !== place.cwd) ? folder : []),
        ...operands,
      ],
      settings,
    };
  }

  // Codex puts a link here, and the socket itself at a path that is short enough for any system.
  const socket = `${tracking.folder}/codex.sock`;
  const shared = own.filter(([name]) => listed(SERVER_FLAGS, name)).flat();
  const args = ["app-server", ...shared, ...permissions, ...hooks, "--listen", `unix://${socket}`];
  return {
    args: [
      ...verb,
      "--remote",
      `unix://${socket}`,
      ...own.flat(),
      ...model,
      ...folder,
      ...operands,
    ],
    settings,
    server: { socket, args, hidden: redact(codex.harmless, args).hidden },
  };
}

export const tui: Tui<CodexSession> = {
  unwrap: nativeBinary,
  command,
  grammar: GRAMMAR,
  // Before a first turn, Baton can see that `/permissions` was run but not what was chosen, so the
  // new session is read-only.
  withSettings: (options, { permissions }) =>
    permissions === null
      ? [...without(SANDBOX_FLAGS, options), ["--sandbox", "read-only"]]
      : options,
};
