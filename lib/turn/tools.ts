/** Works out a run's tools, in its harness's names, from the flags and the config files. */
import { type Setting, TOOL_NAMES, type Vocabulary } from "../harness/portable.ts";
import { refuse } from "../system/refusal.ts";
import { visibleLine } from "../system/text.ts";
import { type ConfigFile, NATIVE_NAME, userConfig } from "./config_files.ts";
import { type Files, notForProjects } from "./option_defaults.ts";
import { offeredBy, unsupported } from "./options.ts";
import type { RunRequest } from "./request.ts";

/** At most one of the first two is set. */
export interface ToolChoice {
  tools?: string[];
  excludeTools?: string[];
  granted: string[];
}

/** A list as a person types it. Only a native name keeps its letter case. */
function wordsOf(list: readonly string[]): string[] {
  return list.flatMap((entry) => entry.replace(/native:\s*/gi, "native:").match(/[^\s,]+/g) ?? [])
    .map((word) => word.startsWith("native:") ? word : word.toLowerCase());
}

/** Translates names, with the toolsets of `files`. The first file's beat those of the others. */
class Names {
  #own: Map<string, readonly string[]>;
  #mapped: Map<string, string>;
  #sets: Map<string, string[]>;

  constructor(vocabulary: Vocabulary, mapped: Record<string, string>, files: ConfigFile[]) {
    this.#own = new Map(Object.entries(vocabulary.names));
    this.#mapped = new Map(Object.entries(mapped).map(([name, to]) => [name.toLowerCase(), to]));
    this.#sets = new Map(
      files.toReversed().flatMap(({ toolsets = {} }) => Object.entries(toolsets))
        .map(([name, tools]) => [name.toLowerCase(), tools]),
    );
  }

  /** Whether the word is a tool's portable name, which no toolset can take. */
  isTool(word: string): boolean {
    return TOOL_NAMES.some((name) => name === word) || this.#mapped.has(word);
  }

  knows(word: string): boolean {
    return word.startsWith("native:") || this.isTool(word) || this.#sets.has(word);
  }

  /** The native tools that a list grants. Those that the harness lacks are left out. */
  granted(list: readonly string[], where: string): string[] {
    const tools = this.#each(list, where).flatMap((tools) => tools.slice(0, 1));
    if (!tools.some((tool) => tool.includes("*"))) return tools;
    throw refuse("invalid-tool-grant", `${where} has a pattern. Name each tool that is wanted.`);
  }

  excluded(list: readonly string[], where: string): string[] {
    return this.#each(list, where).flat();
  }

  #each(list: readonly string[], where: string): (readonly string[])[] {
    return wordsOf(list)
      .flatMap((word) => this.isTool(word) ? word : wordsOf(this.#sets.get(word) ?? [word]))
      .map((word) => this.#native(word, where));
  }

  #native(word: string, where: string): readonly string[] {
    if (this.isTool(word)) return [this.#mapped.get(word) ?? [], this.#own.get(word) ?? []].flat();
    const [, name = ""] = /^native:(.*)/.exec(word) ?? [];
    if (NATIVE_NAME.test(name)) {
      const known = [...this.#own.values()].flat();
      return [known.find((tool) => tool.toLowerCase() === name.toLowerCase()) ?? name];
    }
    const supported = [...new Set([...TOOL_NAMES, ...this.#mapped.keys()])];
    throw refuse(
      "unknown-tool-name",
      `${where} names "${visibleLine(word.slice(0, 40))}", which is no tool. Use ${
        supported.join(", ")
      }, or native:NAME for one of the harness's own.`,
      { supported },
    );
  }
}

function matches(pattern: string, tool: string): boolean {
  return new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(tool);
}

function keyIn({ path }: ConfigFile, key: string): string {
  return `"${key}" in ${path}`;
}

/** A limit on tools, and its name for a refusal. */
type Limit = [source: string, allows: (tool: string) => boolean];

/** `removed` has the native tools that other options take away, by the name of each. */
export async function chooseTools(
  request: RunRequest,
  vocabulary: Vocabulary,
  { user, project }: Files,
  setting: Setting,
  removed: [source: string, tools: readonly string[]][],
): Promise<ToolChoice> {
  for (const { path } of project.filter(({ toolMap }) => toolMap && !setting.isResume)) {
    throw notForProjects(path, "toolMap", "change what a name grants", "move it to your own file");
  }
  // The user's names hold on a resume too, though that file's defaults do not.
  const hasNames = [request, ...project.map(({ options }) => options)]
    .some(({ tools, excludeTools }) => tools ?? excludeTools);
  const own = user ?? (hasNames ? userConfig(setting.place) : undefined);
  const mapped = own?.toolMap?.[request.harness] ?? {};
  const trusted = new Names(vocabulary, mapped, own ? [own] : []);
  const names = new Names(vocabulary, mapped, [...own ? [own] : [], ...project]);

  const defaults = request.tools ? undefined : user;
  const caps = [...project, ...defaults ? [defaults] : []].flatMap((file) => {
    const [{ tools }, source] = [file.options, keyIn(file, "tools")];
    return tools
      ? [{ source, tools: (file === user ? trusted : names).granted(tools, source) }]
      : [];
  });
  const exclusions = [...removed];
  for (const file of [...project, ...defaults && !request.excludeTools ? [defaults] : []]) {
    const [{ excludeTools = [] }, source] = [file.options, keyIn(file, "excludeTools")];
    exclusions.push([source, (file === user ? trusted : names).excluded(excludeTools, source)]);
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
  // What only a project's file names is offered if the run would have it anyway, and never granted.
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

/** A flag is never cut down in silence. */
async function assertGrantable(
  { harness, tools: asked = [] }: RunRequest,
  names: Names,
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
