/**
 * The portable options that a request leaves open, from the config files. The lists of tools are
 * worked out in `tools.ts`.
 */
import type { OptionName, Portable, PortableOptions } from "../harness/portable.ts";
import { refuse } from "../system/refusal.ts";
import type { ConfigFile } from "./config_files.ts";
import { flagOf, LIFTABLE } from "./options.ts";
import type { RunRequest } from "./request.ts";

/** The files that hold for one run. */
export interface Files {
  /** Absent on a resume. */
  user?: ConfigFile;
  /** The nearest first. */
  project: ConfigFile[];
}

/** The project's files, nearest first, and then the user's. */
export function allOf({ user, project }: Files): ConfigFile[] {
  return user ? [...project, user] : project;
}

/** Whether any of the files sets this option to false. */
function isOff(files: Files, name: OptionName): boolean {
  return allOf(files).some(({ options }) => options[name] === false);
}

/** The limits that a file sets. A run is refused if its harness cannot be held to one of them. */
export function limitsIn({ options }: ConfigFile): OptionName[] {
  const limits: OptionName[] = LIFTABLE.filter((name) => options[name] === false);
  if (options.maxSteps !== undefined) limits.push("maxSteps");
  if (options.tools !== undefined) limits.push("tools");
  if (options.excludeTools?.length) limits.push("excludeTools");
  return limits;
}

export function notForProjects(path: string, key: string, effect: string, remedy: string): Error {
  return refuse(
    "invalid-option-value",
    `In ${path}, "${key}" would ${effect}, which a project's file may not do. Remove the key, or ${remedy}.`,
  );
}

/** Refuses a project's file that would widen a new session, or change its system prompt. */
export function assertOnlyNarrows(request: RunRequest, files: Files): void {
  for (const { path, options } of files.project) {
    const effects: [OptionName, unknown, string][] = [
      ["autonomy", options.autonomy, "widen access"],
      ["systemPrompt", options.systemPrompt, "change the system prompt"],
      ["appendSystemPrompt", options.appendSystemPrompt, "change the system prompt"],
      ...LIFTABLE.map((name): [OptionName, unknown, string] => [
        name,
        options[name] && isOff(files, name),
        "lift another file's limit",
      ]),
    ];
    for (const [name, isSet, effect] of effects) {
      if (!isSet || request[name] !== undefined) continue;
      throw notForProjects(path, name, effect, `pass ${flagOf(name)} yourself`);
    }
  }
}

/** The files' values, for those options that the harness has. */
export function configured(table: Portable, files: Files, isResume: boolean): PortableOptions {
  const { user } = files;
  const all = allOf(files).map(({ options }) => options);
  const off = (name: OptionName): false | undefined => isOff(files, name) ? false : undefined;
  const steps = all.flatMap(({ maxSteps }) => maxSteps ?? []);
  const tokens = isResume ? undefined : all.find((file) => file.contextWindow)?.contextWindow;
  const [least, most] = table.contextWindow?.range ?? [0, Infinity];
  const options: PortableOptions = {
    ...Object.fromEntries(LIFTABLE.map((name) => [name, off(name)])),
    autonomy: off("autonomy") ?? user?.options.autonomy,
    maxSteps: steps.length > 0 ? Math.min(...steps) : undefined,
    contextWindow: tokens && Math.min(Math.max(tokens, least), most),
    systemPrompt: user?.options.systemPrompt,
    appendSystemPrompt: user?.options.appendSystemPrompt,
  };
  return Object.fromEntries(Object.entries(options).filter(([name]) => name in table));
}
