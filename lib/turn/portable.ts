/** Turns a request's portable options into its harness's own arguments and variables. */
import type { Access } from "../harness/access.ts";
import type { NativeWords, Portable, PortableOptions, Row, Setting } from "../harness/portable.ts";
import { partOf } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import { refuse } from "../system/refusal.ts";
import { encode } from "../system/text.ts";
import { projectConfigs, resumeConfigs, userConfig } from "./config_files.ts";
import { withDefaults } from "./defaults.ts";
import { checkFiles, checkFlags } from "./option_checks.ts";
import { assertOnlyNarrows, configured, type Files } from "./option_defaults.ts";
import { flagOf, isLifted, namesIn } from "./options.ts";
import { accessOnCommandLine, type RunRequest } from "./request.ts";
import { chooseTools } from "./tools.ts";

/** The run that the options are for. */
export interface Use {
  place: Place;
  /** The session that is continued, with the permissions that it is about to be given. */
  saved?: SavedSession;
  isResume: boolean;
}

/** Linux limits one argument to 128 KiB. */
const MAX_ARGUMENT = 128_000;

/** The access that the run is held to, and whether its command line chooses that. */
async function accessOf(
  request: RunRequest,
  { place, isResume }: Use,
  files: Files,
): Promise<{ access?: Access; isNamed: boolean }> {
  const headless = await partOf(request.harness, "headless");
  const named = accessOnCommandLine(request, headless, place);
  if (named) return { access: named === "native" ? undefined : named, isNamed: true };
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
  const kept = namesIn(options).filter((name) => !isLifted(name, options));
  return Object.fromEntries(kept.map((name) => [name, options[name]]));
}

function wordsFor(
  options: PortableOptions,
  table: Portable,
  setting: Setting,
): Required<NativeWords> {
  const words = namesIn(options).map((name) => {
    const row = table[name] as Row<unknown>;
    const { args = [], env = {} } = row.native?.(options[name], setting) ?? {};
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
 * The harness's arguments and variables for the portable options, or a refusal if one cannot be
 * applied. The config files' options are applied here too, so every run calls this.
 */
export async function nativeWords(request: RunRequest, use: Use): Promise<Required<NativeWords>> {
  const { place, saved, isResume } = use;
  const table = await partOf(request.harness, "portable");
  await checkFlags(request, table, isResume);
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
