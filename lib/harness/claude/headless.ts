/** The commands that run Claude without its UI, and the dialect that each one speaks. */
import { asList, asObject, type JsonObject } from "../../system/json.ts";
import { refuse } from "../../system/refusal.ts";
import type { Access } from "../access.ts";
import { asData, type Headless, type OrdinaryRun, type Script } from "../dialect.ts";
import { type NativeOption, optionValue, splitForeign } from "../options.ts";
import type { Place } from "../session.ts";
import { EFFORTS } from "./choices.ts";
import { ControlDialect } from "./control.ts";
import {
  joinedFlags,
  NO_EFFORT_OVERRIDE,
  permissionFlags,
  resumeFlags,
  sandboxOption,
} from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import { limits } from "./limits.ts";
import { ACCESS_MODES } from "./modes.ts";
import { settingsLayers } from "./settings.ts";
import { StreamDialect } from "./stream.ts";
import { READ_TOOLS } from "./tool_limits.ts";
import type { ClaudeSession } from "./transcript.ts";

const PRINT = ["-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"];

const MANY_PROMPTS = "--input-format=stream-json";

type SessionPermissions = Pick<ClaudeSession, "permissionMode" | "tools" | "sandboxed">;

/** The permissions that `access` stands for, apart from the sandbox of `write`. */
function permissionsFor(access: Access): SessionPermissions {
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

/** A rule that lets a file tool write outside the folder. The sandbox confines only commands. */
const REACHES_OUT = /^(Write|Edit|MultiEdit|NotebookEdit)(\((\/\/|~|\.\.|\*+\)).*)?$/;

/** How one layer of settings lets Claude write outside `cwd`, as a phrase. Undefined if it does not. */
function openingIn(settings: JsonObject, cwd: string): string | undefined {
  const { allow, additionalDirectories } = asObject(settings.permissions);
  const staysInside = (rule: string): boolean =>
    rule.includes(`(/${cwd}/`) && !rule.includes("/..");
  const rule = asList(allow).map(String).find((rule) =>
    REACHES_OUT.test(rule) && !staysInside(rule)
  );
  if (rule) return `allow ${rule.replace(/\(.*/s, " outside the folder")}`;
  return asList(additionalDirectories).length > 0 ? "have additionalDirectories" : undefined;
}

/**
 * The option that gives `--access write` its sandbox. Settings that allow writing outside the folder
 * are refused, because Claude cannot be made to ignore them.
 */
function writeOption(place: Place, options: readonly NativeOption[]): NativeOption {
  for (const { source, settings } of settingsLayers(place, options)) {
    const opening = openingIn(settings, place.cwd);
    if (!opening) continue;
    throw refuse(
      "invalid-option-value",
      `Claude's ${source} settings ${opening}, so it cannot be held to writing in this folder. Remove that, or leave out --access write.`,
    );
  }
  return sandboxOption(true);
}

/** The permissions that a run is given. Undefined leaves them to Claude. */
function permissionsOf(
  { access, saved }: OrdinaryRun<ClaudeSession>,
): SessionPermissions | undefined {
  if (access === "native") return undefined;
  return access ? permissionsFor(access) : saved;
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
      ...(access === "write" ? writeOption(run.place, splitForeign(GRAMMAR, passthrough)) : []),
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
      agent: optionValue(run.passthrough, "--agent"),
      cwd: run.place.cwd,
      permissionMode: limits.namesAccess(run.place, run.passthrough)
        ? undefined
        : permissionsOf(run)?.permissionMode,
    }),
  }),

  verified({ place, saved, restore, passthrough = [], access, options }) {
    const session = { ...saved, ...(access && permissionsFor(access)) };
    return {
      args: [
        ...PRINT,
        MANY_PROMPTS,
        "--permission-prompt-tool=stdio",
        ...resumeFlags(session, options),
        ...(access === "write" ? writeOption(place, options) : []),
        ...passthrough,
      ],
      env: NO_EFFORT_OVERRIDE,
      dialect: new ControlDialect({ ...session, leftIn: restore?.permissionMode }),
    };
  },
};
