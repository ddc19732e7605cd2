import type { Headless, OrdinaryRun } from "../dialect.ts";
import { splitForeign } from "../options.ts";
import { AppServerDialect } from "./app_server.ts";
import { type CodexConfig, readConfig } from "./config.ts";
import { ExecDialect } from "./exec.ts";
import { GRAMMAR } from "./grammar.ts";
import { grantOf, limits, SANDBOX_MODES, sandboxFor } from "./grant.ts";
import { nativeBinary } from "./launcher.ts";
import { configFlags, modelConfig } from "./overrides.ts";
import { forAppServer, resumeConfig, unrecorded } from "./replay.ts";
import type { CodexSession } from "./rollout.ts";

/** `codex exec resume` restores the approval policy and the reviewer, but not always the sandbox. */
function sandboxFlags({ access, saved, place, passthrough }: OrdinaryRun<CodexSession>): string[] {
  if (access === "native") return [];
  const here = { ...place, cwd: saved?.cwd ?? place.cwd };
  const config = (): CodexConfig => readConfig(here, splitForeign(GRAMMAR, passthrough));
  const sandbox = access ? sandboxFor(access, here, config(), saved?.sandbox) : saved?.sandbox;
  if (!sandbox) return [];
  if (access && sandbox.mode !== "custom") return [`--sandbox=${SANDBOX_MODES[access]}`];
  return configFlags(
    grantOf({ location: "the config", ...saved, cwd: here.cwd, sandbox }, here, config()).config,
  );
}

export const headless: Headless<CodexSession> = {
  limits,

  // Passthrough comes early: `-s` is not accepted after `resume`, and `-i` takes every word up to a flag.
  ordinary: (run) => ({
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
    input: run.prompt,
    dialect: new ExecDialect(),
    unwrap: nativeBinary,
  }),

  verified({ saved, prompt, place, access, options }) {
    const replayed = unrecorded(options);
    const config = resumeConfig(place, replayed);
    const sandbox = access ? sandboxFor(access, place, config, saved.sandbox) : saved.sandbox;
    const grant = grantOf({ ...saved, sandbox }, place, config);
    const { flags, threadConfig } = forAppServer(replayed, config);
    // A provider that only a profile defines is unknown to the server until the thread loads.
    const model = { ...modelConfig(saved), ...(config.profile && { model_provider: null }) };
    return {
      args: ["app-server", ...flags, ...configFlags(model), "--listen", "stdio://"],
      dialect: new AppServerDialect(saved, prompt, grant, threadConfig),
      unwrap: nativeBinary,
    };
  },
};
