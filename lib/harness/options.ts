/**
 * Parses a harness's command line. Its options must be told from its first prompt, because a resume
 * replays only the options.
 */
import { refuse } from "../system/refusal.ts";

/** A flag followed by its values. */
export type NativeOption = [name: string, ...values: string[]];

/** Flag names, each list separated by spaces. */
export interface Grammar {
  switches: string;
  /** These take one value. */
  one: string;
  /** These take the next word, if there is one before the next flag. */
  optional?: string;
  /** These take every word up to the next flag. */
  many: string;
  /** These pick a session, a folder or a mode that the launcher must pick itself. */
  reserved: string;
  /** These belong to the first launch alone, and are never stored. */
  once: string;
  /** These can name a file, which a resume in another folder must still find. */
  paths?: string;
  /** These set limits that depend on the folder, so a resume takes those from the session too. */
  limitingByFolder?: string;
}

/** Whether `name` is in a list that is separated by spaces. */
export function listed(names: string, name: string): boolean {
  return names.split(/\s+/).includes(name);
}

/** The value of the last option that has one of these names. */
export function lastValue(names: string, options: readonly NativeOption[]): string | undefined {
  return options.findLast(([name]) => listed(names, name))?.[1];
}

/** Splits a launch's native arguments into options and a prompt. Refuses what is ambiguous. */
export function splitArguments(
  grammar: Grammar,
  args: readonly string[],
): { options: NativeOption[]; prompt?: string } {
  const invalid = (message: string): Error => refuse("invalid-request", message);
  const options: NativeOption[] = [];
  const words: string[] = [];
  const left = [...args];
  const known = Object.values(grammar).join(" ");
  const valued = `${grammar.one} ${grammar.many} ${grammar.reserved}`;
  const nextIsWord = (): boolean => left.length > 0 && !left[0].startsWith("-");
  for (let arg: string | undefined; (arg = left.shift()) !== undefined;) {
    // `-mo3` is `-m o3`, unless the harness has a flag of that whole name.
    const attached = !listed(known, arg) && listed(valued, arg.slice(0, 2))
      ? /^(-\w)=?([^]+)$/.exec(arg)
      : null;
    const [, name, joined] = attached ?? /^(--[\w-]+)=([^]*)$/.exec(arg) ??
      /^(-[\w-]+)$/.exec(arg) ?? [];
    // `--` ends the options, unless one of the harness's own flags shows it to be a mere separator.
    if (arg === "--" && listed(known, left[0]?.split("=")[0] || "--")) {
      continue;
    }
    if (arg === "--") words.push(...left.splice(0));
    else if (!arg.startsWith("-")) words.push(arg);
    else if (name === undefined) {
      throw invalid(
        "An argument starts with a hyphen but is no flag. Put a prompt after --, and a space between a flag and its value.",
      );
    } else if (listed(grammar.reserved, name)) {
      throw invalid(
        `With ${name}, hcom could not track the agent. Leave it out: --dir chooses the folder, and \`hcom resume\`, \`hcom fork\` and \`hcom ask\` continue a session.`,
      );
    } else if (listed(grammar.one, name) || listed(grammar.many, name)) {
      const value = joined ?? left.shift();
      if (value === undefined) throw invalid(`${name} needs a value.`);
      const option: NativeOption = [name, value];
      while (joined === undefined && listed(grammar.many, name) && nextIsWord()) {
        option.push(...left.splice(0, 1));
      }
      options.push(option);
    } else if (listed(grammar.optional ?? "", name)) {
      const value = joined ?? (nextIsWord() ? left.shift() : undefined);
      options.push(value === undefined ? [name] : [name, value]);
    } else if (joined === undefined && !listed(grammar.switches, name) && nextIsWord()) {
      // What follows one hyphen and a letter may be a value.
      const shown = name.startsWith("--") ? name : name.slice(0, 2);
      throw invalid(
        `hcom cannot tell whether the word after ${shown} is its value or a prompt. Write ${shown}=VALUE, or put the prompt after --.`,
      );
    } else options.push([arg]);
  }
  if (words.length > 1) throw invalid("There is more than one prompt. Quote text that has spaces.");
  return { options, prompt: words[0] };
}

/**
 * The options that the grammar knows, among arguments that somebody else has written: native
 * arguments of a run, or a running harness's command line. Everything else is passed over.
 */
export function splitForeign(grammar: Grammar, args: readonly string[]): NativeOption[] {
  const known = `${grammar.switches} ${grammar.one} ${grammar.many}`;
  const groups: string[][] = [];
  for (const arg of args.slice(0, args.includes("--") ? args.indexOf("--") : undefined)) {
    if (arg.startsWith("-")) groups.push([arg]);
    else groups.at(-1)?.push(arg);
  }
  return groups.flatMap(([flag, ...words]) => {
    const name = [flag.split("=")[0], flag.slice(0, 2)].find((name) => listed(known, name));
    if (name === undefined) return [];
    if (listed(grammar.switches, name)) return name === flag ? [[name] as NativeOption] : [];
    const values = name === flag ? words : [flag.slice(name.length).replace(/^=/, "")];
    const taken = listed(grammar.one, name) ? values.slice(0, 1) : values;
    return taken.length > 0 ? [[name, ...taken] as NativeOption] : [];
  });
}

export function without(names: string, options: readonly NativeOption[]): NativeOption[] {
  return options.filter(([name]) => !listed(names, name));
}

/** The last value that a running harness's command line gives a flag, in any spelling, before `--`. */
export function optionValue(
  words: readonly string[],
  long: string,
  short?: string,
): string | undefined {
  const [options] = `\0${words.join("\0")}`.split("\0--\0", 1);
  const flag = short ? `${long}[\0=]|${short}[\0=]?` : `${long}[\0=]`;
  return [...options.matchAll(new RegExp(`\0(?:${flag})([^\0]+)`, "g"))].at(-1)?.[1];
}
