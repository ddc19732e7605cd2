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

/** A run is refused if its harness cannot be held to one of these. */
export function limitsIn({ options }: ConfigFile): OptionName[] {
  return [
    ...LIFTABLE.filter((name) => options[name] === false),
    ...(options.maxSteps === undefined ? [] : ["maxSteps" as const]),
    ...(options.tools === undefined ? [] : ["tools" as const]),
    ...(options.excludeTools?.length ? ["excludeTools" as const] : []),
  ];
}

export function notForProjects(path: string, key: string, effect: string, remedy: string): Error {
  return refuse(
    "invalid-option-value",
    `In ${path}, "${key}" would ${effect}, which a project's file may not do. Remove the key, or ${remedy}.`,
  );
}

/** Refuses a key of a project's file that would give a new session something. */
export function assertOnlyNarrows(request: RunRequest, { user, project }: Files): void {
  const isOff = (name: OptionName): boolean =>
    [user, ...project].some((file) => file?.options[name] === false);
  for (const { path, options } of project) {
    const effects: [OptionName, unknown, string][] = [
      ["autonomy", options.autonomy, "widen access"],
      ["systemPrompt", options.systemPrompt, "change the system prompt"],
      ["appendSystemPrompt", options.appendSystemPrompt, "change the system prompt"],
      ...LIFTABLE.map((name): [OptionName, unknown, string] => [
        name,
        options[name] && isOff(name),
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
export function configured(
  table: Portable,
  { user, project }: Files,
  isResume: boolean,
): PortableOptions {
  const all = [...project, ...user ? [user] : []].map(({ options }) => options);
  const off = (name: OptionName): false | undefined =>
    all.some((options) => options[name] === false) ? false : undefined;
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
