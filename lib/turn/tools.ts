/** Works out a run's tools, in its harness's names, from the flags and the config files. */
import type { Setting, TOOL_NAMES, Vocabulary } from "../harness/portable.ts";
import { refuse } from "../system/refusal.ts";
import { type ConfigFile, userConfig } from "./config_files.ts";
import { allOf, type Files, notForProjects } from "./option_defaults.ts";
import { offeredBy, unsupported } from "./options.ts";
import type { RunRequest } from "./request.ts";
import { ToolNames, wordsOf } from "./tool_names.ts";

/** At most one of `tools` and `excludeTools` is set. `granted` has the tools that run unasked. */
interface ToolChoice {
  tools?: string[];
  excludeTools?: string[];
  granted: string[];
}

function matches(pattern: string, tool: string): boolean {
  return new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(tool);
}

function keyIn({ path }: ConfigFile, key: string): string {
  return `"${key}" in ${path}`;
}

/** A limit on tools, and its name for a refusal. */
type Limit = [source: string, allows: (tool: string) => boolean];

/**
 * Chooses the tools to offer or to exclude. `removed` has the native tools that other options take
 * away, each list with the name of its option.
 */
export async function chooseTools(
  request: RunRequest,
  vocabulary: Vocabulary,
  { user, project }: Files,
  setting: Setting,
  removed: [source: string, tools: readonly string[]][],
): Promise<ToolChoice> {
  const remapping = setting.isResume ? undefined : project.find(({ toolMap }) => toolMap);
  if (remapping) {
    throw notForProjects(
      remapping.path,
      "toolMap",
      "change what a name grants",
      "move it to your own file",
    );
  }
  // The user's toolsets and tool map apply on a resume too, though that file's defaults do not.
  const hasNames = [request, ...project.map(({ options }) => options)]
    .some(({ tools, excludeTools }) => tools ?? excludeTools);
  const own = user ?? (hasNames ? userConfig(setting.place) : undefined);
  const mapped = own?.toolMap?.[request.harness] ?? {};
  const userFiles = own ? [own] : [];
  const trusted = new ToolNames(vocabulary, mapped, userFiles);
  const names = new ToolNames(vocabulary, mapped, [...userFiles, ...project]);
  // A project's toolsets must not change what the user's own file means.
  const namesFor = (file: ConfigFile): ToolNames => file === user ? trusted : names;

  // A flag replaces the user's default, but never a project's limit.
  const defaults = request.tools ? undefined : user;
  const caps = allOf({ project, user: defaults }).flatMap((file) => {
    const { tools } = file.options;
    const source = keyIn(file, "tools");
    return tools ? [{ source, tools: namesFor(file).granted(tools, source) }] : [];
  });
  const exclusions = [...removed];
  for (const file of allOf({ project, user: request.excludeTools ? undefined : defaults })) {
    const source = keyIn(file, "excludeTools");
    exclusions.push([source, namesFor(file).excluded(file.options.excludeTools ?? [], source)]);
  }
  const flag = "--exclude-tools";
  exclusions.push([flag, names.excluded(request.excludeTools ?? [], flag)]);

  const limits: Limit[] = [
    ...caps.map(({ source, tools }): Limit => [source, (tool) => tools.includes(tool)]),
    ...exclusions.map(([source, patterns]): Limit => [
      source,
      (tool) => !patterns.some((pattern) => matches(pattern, tool)),
    ]),
    [
      "the read access of a config file",
      (tool) => setting.access !== "read" || vocabulary.readOnly.includes(tool),
    ],
  ];
  const wanted = request.tools ? names.granted(request.tools, "--tools") : caps.at(-1)?.tools;
  if (!wanted) {
    const excluded = [...new Set(exclusions.flatMap(([, tools]) => tools))];
    return { excludeTools: excluded.length > 0 ? excluded : undefined, granted: [] };
  }
  await assertGrantable(request, names, limits);
  // Only the tools that the caller or the user's file names are granted. One that only a project's
  // file names is offered if the run would have it anyway.
  const named = trusted.granted(
    wordsOf(request.tools ?? defaults?.options.tools ?? []).filter((word) => trusted.knows(word)),
    "--tools",
  );
  const isUsual = vocabulary.usual(setting);
  const tools = [...new Set(wanted)].filter((tool) =>
    limits.every(([, allows]) => allows(tool)) && (named.includes(tool) || isUsual(tool))
  );
  return { tools, granted: tools.filter((tool) => named.includes(tool)) };
}

/** Refuses a `--tools` entry that cannot be granted in full, so that none is silently dropped. */
async function assertGrantable(
  { harness, tools: asked = [] }: RunRequest,
  names: ToolNames,
  limits: Limit[],
): Promise<void> {
  for (const word of wordsOf(asked)) {
    const tools = names.granted([word], "--tools");
    if (tools.length === 0 && names.isTool(word)) throw await noSuchTool(harness, word);
    const [source] = limits.find(([, allows]) => !tools.every(allows)) ?? [];
    if (source === undefined) continue;
    throw refuse(
      "invalid-tool-grant",
      `--tools asks for ${word}, which goes beyond ${source}. Ask for less, or lift that limit.`,
    );
  }
}

async function noSuchTool(harness: string, name: string): Promise<Error> {
  return unsupported(
    "tools",
    `${harness} has no tool ${name}.`,
    `Leave it out, or name an extension's as toolMap.${harness}.${name} in your config.`,
    await offeredBy(({ tools }) => tools?.names[name as typeof TOOL_NAMES[number]]?.[0]),
  );
}
