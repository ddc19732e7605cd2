/**
 * Fills in what a request leaves open from hcn's config files. A cloned repository, or the agent
 * itself, can write a project's file, so that file may take access away and never give any.
 */
import { type Access, ACCESS_LEVELS } from "../harness/access.ts";
import type { Headless } from "../harness/dialect.ts";
import { supports } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import { sameJson } from "../system/json.ts";
import { refuse } from "../system/refusal.ts";
import { type ConfigFile, projectConfigs, resumeConfigs, userConfig } from "./config_files.ts";
import { notForProjects } from "./option_defaults.ts";
import { isVerified, type RunRequest } from "./request.ts";

/** The run that the files are applied to. */
interface Run {
  request: RunRequest;
  headless: Headless;
  place: Place;
}

function notAllowed({ path }: ConfigFile, key: string, effect: string): Error {
  return notForProjects(path, key, effect, `pass --${key} yourself`);
}

/**
 * The access that a file sets. A harness with no sandbox can still be held to `read-only`. For it,
 * `danger-full-access` means nothing and `workspace-write` is refused.
 */
function levelOf({ access, path }: ConfigFile, { request }: Run): Access | undefined {
  if (access?.key !== "sandbox") return access?.level;
  if (access.level === "read" || supports(request.harness, "sandbox")) return access.level;
  if (access.level === "full") return undefined;
  throw refuse(
    "unsupported-option",
    `In ${path}, "sandbox" is a limit that ${request.harness} cannot be held to. Pass --access, or use that key in the file.`,
  );
}

/** Narrows `start` by each project file, from the outermost in. Refuses a file that widens it. */
function narrowedAccess(run: Run, files: ConfigFile[], start?: Access): Access | undefined {
  const { headless, place } = run;
  return files.reduceRight((before: Access | undefined, file) => {
    const level = levelOf(file, run);
    if (!file.access || !level) return before;
    const widens = before
      ? ACCESS_LEVELS.indexOf(level) > ACCESS_LEVELS.indexOf(before)
      : headless.limits.widens(level, place);
    if (!widens) return level;
    throw notAllowed(file, file.access.key, "widen access");
  }, start);
}

/**
 * Refuses a verified run if the file turns autonomy off and the session may have had it. Such a run
 * confirms the saved permissions, so the file cannot be applied by changing them.
 */
function assertNotAutonomous(
  { headless, place }: Run,
  saved: SavedSession,
  file: ConfigFile,
): void {
  if (file.options.autonomy !== false) return;
  if (sameJson(headless.limits.capped(saved, "write", place), saved)) return;
  throw refuse(
    "unsupported-on-resume",
    `In ${file.path}, "autonomy" is off, and this session may have had it. Pass --access, or resume with --resume alone.`,
  );
}

/** The session within the limits of its own project, and of the one that it is resumed in. */
export function withinProject(run: Run, saved: SavedSession): SavedSession {
  const files = resumeConfigs(saved.cwd, run.place.cwd);
  if (isVerified(run.request)) {
    files.forEach((file) => assertNotAutonomous(run, saved, file));
  }
  return files.reduce(
    (session, file) => {
      const level = levelOf(file, run);
      return level ? run.headless.limits.capped(session, level, run.place) : session;
    },
    saved,
  );
}

/** A new session's request with the files' values. `access` is absent if `accessIsNamed`. */
export function withDefaults(
  run: Run,
  accessIsNamed: boolean,
): { request: RunRequest; access?: Access } {
  const { request, place } = run;
  const user = userConfig(place);
  const project = projectConfigs(place.cwd);
  const choosesProvider = supports(request.harness, "chooseProvider");
  const provider = request.provider ?? (choosesProvider ? user?.provider : undefined);
  if (request.provider === undefined) {
    // A harness with several providers looks for a model in all of them, unless one is named.
    const modelPicksProvider = choosesProvider && provider === undefined &&
      request.model === undefined;
    for (const file of project) {
      if (file.provider !== undefined && file.provider !== provider) {
        throw notAllowed(file, "provider", "change the provider");
      }
      if (file.model && modelPicksProvider) {
        throw notAllowed(file, "model", "choose the provider too");
      }
    }
  }
  const first = <Key extends keyof ConfigFile>(key: Key): ConfigFile[Key] | undefined =>
    [...project, user].map((file) => file?.[key]).find((value) => value !== undefined);
  return {
    request: {
      ...request,
      provider,
      model: request.model ?? first("model"),
      effort: request.effort ?? first("effort"),
      timeoutSeconds: request.timeoutSeconds ?? first("timeout"),
      questions: request.questions ?? first("questions"),
    },
    access: accessIsNamed ? undefined : narrowedAccess(run, project, user && levelOf(user, run)),
  };
}
