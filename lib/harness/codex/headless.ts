import type { Headless } from "../dialect.ts";
import { AppServerDialect } from "./app_server.ts";
import { ExecDialect } from "./exec.ts";
import { nativeBinary } from "./launcher.ts";
import { configFlags, modelConfig } from "./overrides.ts";
import type { CodexSession } from "./rollout.ts";

export const headless: Headless<CodexSession> = {
  takesProvider: false,

  // Passthrough goes first: `-s` is not accepted after `resume`, and `-i` takes every word up to a flag.
  ordinary: ({ prompt, resume, model, effort, passthrough }) => ({
    args: [
      "exec",
      ...passthrough,
      "--json",
      "--skip-git-repo-check",
      ...(model ? [`--model=${model}`] : []),
      ...configFlags({ model_reasoning_effort: effort }),
      ...(resume ? ["resume", "--", resume.id] : ["--"]),
      "-",
    ],
    input: prompt,
    dialect: new ExecDialect(),
    unwrap: nativeBinary,
  }),

  verified: (saved, prompt) => ({
    args: ["app-server", ...configFlags(modelConfig(saved)), "--listen", "stdio://"],
    dialect: new AppServerDialect(saved, prompt),
    unwrap: nativeBinary,
  }),
};
