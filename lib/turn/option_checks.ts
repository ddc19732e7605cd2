/** Refuses portable options that a harness lacks, that have a bad value, or that conflict. */
import type { OptionName, Portable } from "../harness/portable.ts";
import { refuse } from "../system/refusal.ts";
import { allOf, type Files, limitsIn } from "./option_defaults.ts";
import {
  flagOf,
  isLifted,
  namesIn,
  offeredBy,
  OPTIONS,
  portableFlags,
  unsupported,
} from "./options.ts";
import { requestedAccess, type RunRequest } from "./request.ts";

/** For each flag, those that it cannot be passed with. */
const RIVALS: Record<string, string> = {
  "--tools": "--exclude-tools --no-tools --access --sandbox",
  "--exclude-tools": "--access --sandbox",
  "--autonomy": "--access --sandbox",
  "--skills": "--no-skills",
  "--isolation":
    "--tools --exclude-tools --access --sandbox --autonomy --write --shell --memory --skills --agent --extension --",
};

function assertNoRivals(request: RunRequest): void {
  const flags = portableFlags(request);
  if (request.access) flags.push("--access");
  if (request.sandbox) flags.push("--sandbox");
  if (request.passthrough?.length) flags.push("--");
  for (const [flag, rivals] of Object.entries(RIVALS)) {
    if (!flags.includes(flag)) continue;
    const rival = rivals.split(" ").find((one) => flags.includes(one));
    if (!rival) continue;
    throw refuse(
      "mutually-exclusive-options",
      `Pass ${flag} or ${rival === "--" ? "native arguments" : rival}, not both.`,
    );
  }
}

async function lacking(name: OptionName, problem: string, hint: string): Promise<Error> {
  return unsupported(name, problem, hint, await offeredBy((_, { spellings }) => spellings[name]));
}

/** Checks the options that the request itself gives. */
export async function checkFlags(
  request: RunRequest,
  table: Portable,
  isResume: boolean,
): Promise<void> {
  const { harness } = request;
  for (const name of namesIn(request)) {
    const value = request[name];
    const row = table[name];
    const { check: [isValid, wanted], hint } = OPTIONS[name];
    const flag = flagOf(name, value);
    if (!row && !isLifted(name, request)) {
      throw await lacking(name, `${harness} takes no ${flag}.`, hint);
    }
    if (!isValid(value)) throw refuse("invalid-option-value", `${flag} takes ${wanted}.`);
    if (row?.range && (Number(value) < row.range[0] || Number(value) > row.range[1])) {
      throw refuse(
        "invalid-option-value",
        `For ${harness}, ${flag} takes ${row.range.join(" to ")}.`,
      );
    }
    if (row?.isForNewSessions && isResume) {
      throw refuse(
        "unsupported-on-resume",
        `${flag} holds only for a new session. Leave it out, or start one.`,
        { option: name },
      );
    }
  }
  assertNoRivals(request);
}

/** Refuses a file's limit that the harness lacks, unless a flag takes its place. */
export async function checkFiles(
  request: RunRequest,
  table: Portable,
  files: Files,
): Promise<void> {
  const hasAccess = requestedAccess(request) !== undefined;
  for (const file of allOf(files)) {
    for (const name of limitsIn(file)) {
      const isAboutTools = name !== "maxSteps" && name !== "memory";
      if (table[name] || request[name] !== undefined || (isAboutTools && hasAccess)) continue;
      throw await lacking(
        name,
        `In ${file.path}, "${name}" is a limit that ${request.harness} cannot be held to.`,
        isAboutTools ? "Pass --access in its place, or remove the key." : "Remove the key.",
      );
    }
  }
}
