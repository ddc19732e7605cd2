/** The commands that run Codex without a UI: `codex exec`, or `codex app-server` on stdio. */
import type { Headless, OrdinaryRun, Script } from "../dialect.ts";
import { splitForeign } from "../options.ts";
import { AppServerDialect } from "./app_server.ts";
import { flagSettings, readConfig } from "./config.ts";
import { ExecDialect } from "./exec.ts";
import { GRAMMAR } from "./grammar.ts";
import { grantOf, sandboxFor } from "./grant.ts";
import { nativeBinary } from "./launcher.ts";
import { limits } from "./limits.ts";
import { comparedSandbox, exactOpening, sandboxUpdate } from "./opening.ts";
import { configFlags, type Grant, modelConfig } from "./overrides.ts";
import { forAppServer, resumeConfig, unrecorded } from "./replay.ts";
import type { CodexSession } from "./rollout.ts";

/**
 * The sandbox to give a run, or undefined to leave it to Codex. A saved sandbox is given again
 * because Codex's own resume does not always restore it, as it does the approval policy and the
 * reviewer.
 */
function grantFor(
  { access, saved, place, passthrough }: OrdinaryRun<CodexSession>,
): Grant | undefined {
  if (access === "native") return undefined;
  const here = { ...place, cwd: saved?.cwd ?? place.cwd };
  if (!access && !saved) return undefined;
  const config = readConfig(here, splitForeign(GRAMMAR, passthrough));
  const sandbox = access ? sandboxFor(access, here, config, saved?.sandbox) : saved?.sandbox;
  if (!sandbox) return undefined;
  return grantOf({ location: "the config", ...saved, cwd: here.cwd, sandbox }, here, config);
}

function sandboxFlags(run: OrdinaryRun<CodexSession>): string[] {
  const grant = grantFor(run);
  return grant && run.access && grant.sandbox.mode !== "custom"
    ? [`--sandbox=${grant.sandbox.mode}`]
    : configFlags(grant?.config ?? {});
}

/**
 * Starts an app-server that takes many prompts. A resumed thread takes its model and permissions
 * from the request, and a new one from the flags.
 */
function lasting(run: OrdinaryRun<CodexSession>): Script {
  const { resume, model, effort, passthrough, place, saved } = run;
  const own = flagSettings(splitForeign(GRAMMAR, passthrough));
  const grant = own.sandbox_mode ? undefined : grantFor(run);
  const { sandbox_mode: sandbox, default_permissions: permissions } = grant?.config ?? own;
  // Naming a model resets the thread's provider to the config's, which would then get the history.
  // So the saved provider is named too.
  const chosen = (model ?? effort) === undefined ? {} : {
    model: model ?? saved?.model,
    modelProvider: saved?.provider,
    config: { model_reasoning_effort: effort ?? saved?.effort ?? undefined },
  };
  const params = resume
    ? {
      threadId: resume.id,
      cwd: place.cwd,
      approvalPolicy: own.approval_policy,
      ...(sandbox ? { sandbox } : { permissions }),
      ...chosen,
      excludeTurns: true,
    }
    // A new thread gets no `cwd`, because Codex would also save that folder as trusted.
    : {};
  const settings = configFlags({ ...grant?.config, model, model_reasoning_effort: effort });
  return {
    args: ["app-server", ...settings, ...passthrough, "--listen", "stdio://"],
    dialect: new AppServerDialect({
      params,
      cwd: place.cwd,
      compared: (reply) =>
        grant && resume && !run.access
          ? { sandbox: comparedSandbox(reply, grant, saved?.cwd ?? place.cwd) }
          : {} as Record<string, never>,
    }),
    unwrap: nativeBinary,
  };
}

export const headless: Headless<CodexSession> = {
  limits,

  // The passthrough comes early, because `-s` is not accepted after `resume`, and `-i` takes every
  // word up to the next flag.
  ordinary: (run, prompt) => ({
    args: [
      "exec",
      ...sandboxFlags(run),
      ...run.passthrough,
      "--json",
      "--skip-git-repo-check",
      ...(run.model ? [`--model=${run.model}`] : []),
      ...configFlags({ model_reasoning_effort: run.effort }),
      ...(run.resume ? ["resume", "--", run.resume.id] : ["--"]),
      "-",
    ],
    input: prompt,
    dialect: new ExecDialect(),
    unwrap: nativeBinary,
  }),

  lasting,

  verified({ saved, restore, passthrough = [], place, access, options }) {
    const replayed = unrecorded(options);
    const config = resumeConfig(place, replayed);
    const sandbox = access ? sandboxFor(access, place, config, saved.sandbox) : saved.sandbox;
    const grant = grantOf({ ...saved, sandbox }, place, config);
    const { flags, threadConfig } = forAppServer(replayed, config);
    // A provider that only a profile defines is unknown to the server until the thread loads.
    const model = { ...modelConfig(saved), ...(config.profile && { model_provider: null }) };
    return {
      args: ["app-server", ...flags, ...configFlags(model), ...passthrough, "--listen", "stdio://"],
      dialect: new AppServerDialect({
        ...exactOpening(saved, grant, threadConfig),
        leftWith: restore && sandboxUpdate(grantOf(restore, place, config), saved.cwd),
      }),
      unwrap: nativeBinary,
    };
  },
};
