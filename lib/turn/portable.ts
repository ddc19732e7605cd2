/** Turns a request's portable options into its harness's own arguments and variables. */
import type { Access } from "../harness/access.ts";
import type {
  NativeWords,
  OptionName,
  Portable,
  PortableOptions,
  Row,
  Setting,
} from "../harness/portable.ts";
import { partOf } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import { refuse } from "../system/refusal.ts";
import { encode } from "../system/text.ts";
import { projectConfigs, resumeConfigs, userConfig } from "./config_files.ts";
import { withDefaults } from "./defaults.ts";
import { assertOnlyNarrows, configured, type Files, limitsIn } from "./option_defaults.ts";
import { flagOf, LIFTABLE, namesIn, offeredBy, OPTIONS, unsupported } from "./options.ts";
import { requestedAccess, type RunRequest } from "./request.ts";
import { chooseTools } from "./tools.ts";

export { portableFlags } from "./options.ts";

export interface Use {
  place: Place;
  /** The session that is continued, with the permissions that it is about to be given. */
  saved?: SavedSession;
  isResume: boolean;
  /** The harness stays open for many turns. */
  isSession: boolean;
}

/** Linux takes no longer argument than 128 KiB. */
const MAX_ARGUMENT = 128_000;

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
  const flags = [
    ...namesIn(request).map((name) => flagOf(name, request[name])),
    request.access && "--access",
    request.sandbox && "--sandbox",
    request.passthrough?.length && "--",
  ];
  for (const [flag, rivals] of Object.entries(RIVALS)) {
    const rival = flags.includes(flag) && rivals.split(" ").find((one) => flags.includes(one));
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

/** Whether this value asks for nothing of the harness. */
function isLifted(name: OptionName, options: PortableOptions): boolean {
  return options[name] === true && LIFTABLE.some((liftable) => liftable === name);
}

async function checkFlags(request: RunRequest, table: Portable, use: Use): Promise<void> {
  const { harness } = request;
  for (const name of namesIn(request)) {
    const [value, row, { check: [isValid, wanted], hint }] = [
      request[name],
      table[name],
      OPTIONS[name],
    ];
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
    if (row?.isForNewSessions && use.isResume) {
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
async function checkFiles(request: RunRequest, table: Portable, files: Files): Promise<void> {
  const hasAccess = requestedAccess(request) !== undefined;
  for (const file of [...files.project, ...files.user ? [files.user] : []]) {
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

/** The access that the run is held to, and whether its command line chooses that. */
async function accessOf(
  request: RunRequest,
  { place, isResume }: Use,
  files: Files,
): Promise<{ access?: Access; isNamed: boolean }> {
  const headless = await partOf(request.harness, "headless");
  const access = requestedAccess(request);
  if (
    access || choosesAccess(request) ||
    headless.limits.namesAccess(place, request.passthrough ?? [])
  ) {
    return { access, isNamed: true };
  }
  if (!isResume) {
    return { access: withDefaults({ request, headless, place }, false).access, isNamed: false };
  }
  const levels = files.project.map((file) => file.access?.level);
  return {
    access: (["read", "write"] as const).find((level) => levels.includes(level)),
    isNamed: false,
  };
}

/** The request's options over those of the files, without the lists of tools. */
function merged(request: RunRequest, fromFiles: PortableOptions): PortableOptions {
  const options = {
    ...fromFiles,
    ...Object.fromEntries(namesIn(request).map((name) => [name, request[name]])),
  };
  return Object.fromEntries(
    namesIn(options).filter((name) => !isLifted(name, options)).map((
      name,
    ) => [name, options[name]]),
  );
}

function wordsFor(
  options: PortableOptions,
  table: Portable,
  setting: Setting,
): Required<NativeWords> {
  const words = namesIn(options).map((name) => {
    const { args = [], env = {} } =
      (table[name] as Row<unknown>).native?.(options[name], setting) ?? {};
    if (args.every((word) => encode(word).length <= MAX_ARGUMENT)) return { args, env };
    throw refuse(
      "invalid-option-value",
      `${flagOf(name)} is passed as an argument, which holds ${MAX_ARGUMENT} bytes. Shorten it.`,
    );
  });
  return {
    args: words.flatMap(({ args }) => args),
    env: Object.assign({}, ...words.map(({ env }) => env)),
  };
}

/**
 * Refuses an option that the harness lacks, or that cannot hold for this use. The config files'
 * portable keys are applied here, so a run with no such flag calls it too.
 */
export async function nativeWords(request: RunRequest, use: Use): Promise<Required<NativeWords>> {
  const { place, saved, isResume } = use;
  const table = await partOf(request.harness, "portable");
  await checkFlags(request, table, use);
  const files: Files = isResume
    ? { project: resumeConfigs(saved?.cwd ?? place.cwd, place.cwd) }
    : { user: userConfig(place), project: projectConfigs(place.cwd) };
  if (!isResume) assertOnlyNarrows(request, files);
  await checkFiles(request, table, files);

  const { access, isNamed } = await accessOf(request, use, files);
  const fromFiles = configured(table, files, isResume);
  const isLimited = request.isolation || (access !== undefined && access !== "full");
  if (isNamed || isLimited) delete fromFiles.autonomy;
  const options = merged(request, fromFiles);
  const { passthrough = [] } = request;
  const setting: Setting = { place, saved, isResume, access, passthrough, granted: [] };
  if (!table.tools || request.isolation) return wordsFor(options, table, setting);

  const removed = namesIn(options).map((name): [string, readonly string[]] => [
    request[name] === undefined ? `"${name}" in a config file` : flagOf(name, options[name]),
    table[name]?.excludes ?? [],
  ]);
  const { tools, excludeTools, granted } = await chooseTools(
    request,
    table.tools,
    files,
    setting,
    removed,
  );
  return wordsFor({ ...options, tools, excludeTools }, table, { ...setting, granted });
}

/** Whether the request's portable options choose its permissions, in place of a session's or a config's. */
export function choosesAccess(request: RunRequest): boolean {
  return request.autonomy === true;
}
