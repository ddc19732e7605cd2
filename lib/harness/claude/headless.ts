import { refuse } from "../../system/refusal.ts";
import type { Access } from "../access.ts";
import { asData, type Headless, type OrdinaryRun, type Script } from "../dialect.ts";
import { EFFORTS } from "./choices.ts";
import { ControlDialect } from "./control.ts";
import {
  joinedFlags,
  NO_EFFORT_OVERRIDE,
  permissionFlags,
  resumeFlags,
  sandboxOption,
} from "./flags.ts";
import { limits } from "./limits.ts";
import { READ_TOOLS } from "./modes.ts";
import { StreamDialect } from "./stream.ts";
import type { ClaudeSession } from "./transcript.ts";

const PRINT = ["-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"];

const MANY_PROMPTS = "--input-format=stream-json";

const ACCESS_MODES: Record<Access, string> = {
  read: "dontAsk",
  write: "acceptEdits",
  full: "bypassPermissions",
};

/** The permissions that `access` stands for, apart from the sandbox of `write`. */
function permissionsFor(
  access: Access,
): Pick<ClaudeSession, "permissionMode" | "tools" | "sandboxed"> {
  return {
    permissionMode: ACCESS_MODES[access],
    tools: access === "read" ? [...READ_TOOLS] : undefined,
    sandboxed: false,
  };
}

function assertNoSettings(passthrough: readonly string[]): void {
  if (!passthrough.some((word) => /^--settings(=|$)/.test(word))) return;
  throw refuse(
    "mutually-exclusive-options",
    "Claude keeps only one --settings, and this run needs it for the sandbox. Put yours in a settings file of the project.",
  );
}

/** The permissions that a run is given. Undefined leaves them to Claude. */
function permissionsOf(
  { access, saved }: OrdinaryRun<ClaudeSession>,
): ReturnType<typeof permissionsFor> | undefined {
  return access === "native" ? undefined : access ? permissionsFor(access) : saved;
}

function commandFor(
  run: OrdinaryRun<ClaudeSession>,
  more: string[] = [],
): Pick<Script, "args" | "env"> {
  const { resume, access, model, effort, passthrough } = run;
  const permissions = permissionsOf(run);
  if (access === "write" || permissions?.sandboxed) assertNoSettings(passthrough);
  return {
    args: [
      ...PRINT,
      ...more,
      ...joinedFlags({ resume: resume?.id, model, effort }),
      ...(permissions ? permissionFlags(permissions) : []),
      ...(access === "write" ? sandboxOption(true) : []),
      ...passthrough,
    ],
    env: effort ? NO_EFFORT_OVERRIDE : {},
  };
}

export const headless: Headless<ClaudeSession> = {
  efforts: EFFORTS,
  limits,

  ordinary: (run, prompt) => ({
    ...commandFor(run),
    input: asData(prompt, "/"),
    dialect: new StreamDialect(),
  }),

  lasting: (run, id) => ({
    ...commandFor(run, [MANY_PROMPTS, ...run.resume ? [] : [`--session-id=${id}`]]),
    dialect: new ControlDialect({
      id: run.resume?.id ?? id,
      cwd: run.place.cwd,
      permissionMode: limits.namesAccess(run.place, run.passthrough)
        ? undefined
        : permissionsOf(run)?.permissionMode,
    }),
  }),

  verified({ saved, restore, passthrough = [], access, options }) {
    const session = { ...saved, ...(access && permissionsFor(access)) };
    return {
      args: [
        ...PRINT,
        MANY_PROMPTS,
        "--permission-prompt-tool=stdio",
        ...resumeFlags(session, options),
        ...(access === "write" ? sandboxOption(true) : []),
        ...passthrough,
      ],
      env: NO_EFFORT_OVERRIDE,
      dialect: new ControlDialect({ ...session, leftIn: restore?.permissionMode }),
    };
  },
};
