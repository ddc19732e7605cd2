/** Translates portable tool names and toolsets into a harness's native tool names. */
import { TOOL_NAMES, type Vocabulary } from "../harness/portable.ts";
import { refuse } from "../system/refusal.ts";
import { visibleLine } from "../system/text.ts";
import { type ConfigFile, NATIVE_NAME } from "./config_files.ts";

/** Splits a list at commas and spaces, and lowercases every word but a `native:` name. */
export function wordsOf(list: readonly string[]): string[] {
  return list.flatMap((entry) => entry.replace(/native:\s*/gi, "native:").match(/[^\s,]+/g) ?? [])
    .map((word) => word.startsWith("native:") ? word : word.toLowerCase());
}

/** The tool names known to one run. Where files define the same toolset, the first file wins. */
export class ToolNames {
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

  /** Whether the word is a tool's portable name. A toolset of the same name is ignored. */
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
