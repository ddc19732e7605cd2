/** Shell completions, from the same definitions as `--help`. */
import type { Command, Flag, Program } from "../system/args.ts";
import { publicCommands } from "./help.ts";

function names({ name, aliases = [] }: Command): string[] {
  return [name, ...aliases];
}

/**
 * The call, in parentheses, that prints the stored words of a kind, such as the names of running
 * agents. The list is empty if there is no `kind`.
 */
function lister({ name }: Program, kind: string | undefined): string[] {
  return kind ? [`(${name} words ${kind} 2>/dev/null)`] : [];
}

/** `case` arms that set `found` to the candidates, keyed by "COMMAND PREVIOUS_WORD". */
function arms(program: Program): string {
  return publicCommands(program).flatMap((command) => {
    const flags = Object.entries(command.flags);
    const pattern = (previous: string): string =>
      names(command).map((name) => `"${name} "${previous}`).join("|");
    const stored = (kind?: string): string[] => lister(program, kind).map((call) => `$${call}`);
    const words = [
      ...stored(command.offers),
      ...command.words ?? [],
      ...flags.map(([name]) => `--${name}`),
      "--help",
    ];
    return [
      ...flags.filter(([, { value }]) => value).map(([name, { choices = [], offers }]) =>
        `${pattern(`--${name}`)}) found="${[...choices, ...stored(offers)].join(" ")}" ;;`
      ),
      `${pattern("*")}) found="${words.join(" ")}" ;;`,
    ];
  }).map((arm) => `    ${arm}`).join("\n");
}

function firstWords(program: Program): string {
  return [...publicCommands(program).map(({ name }) => name), "--help", "--version"].join(" ");
}

export function bashCompletion(program: Program): string {
  return `_baton_${program.name}() {
  local found=
  case "\${COMP_WORDS[1]} \${COMP_WORDS[COMP_CWORD-1]}" in
${arms(program)}
  esac
  [ "$COMP_CWORD" = 1 ] && found="${firstWords(program)}"
  COMPREPLY=($(compgen -W "$found" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _baton_${program.name} ${program.name}
`;
}

export function zshCompletion(program: Program): string {
  return `#compdef ${program.name}
local found=
case "$words[2] $words[CURRENT-1]" in
${arms(program)}
esac
(( CURRENT == 2 )) && found="${firstWords(program)}"
compadd -- \${=found} || _files
`;
}

function fishQuoted(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}

/** The options of fish's `complete` that say which value a flag takes, if any. */
function fishValue(program: Program, { value, choices = [], offers }: Flag): string {
  const candidates = [...choices, ...lister(program, offers)].join(" ");
  if (candidates) return ` -x -a ${fishQuoted(candidates)}`;
  return value ? " -r" : "";
}

export function fishCompletion(program: Program): string {
  return publicCommands(program).flatMap((command) => {
    const within = `-n ${fishQuoted(`__fish_seen_subcommand_from ${names(command).join(" ")}`)}`;
    return [
      `-f -n __fish_use_subcommand -a ${command.name} -d ${fishQuoted(command.summary)}`,
      ...lister(program, command.offers).map((call) => `-f ${within} -a ${fishQuoted(call)}`),
      ...(command.words ? [`-f ${within} -a ${fishQuoted(command.words.join(" "))}`] : []),
      ...Object.entries(command.flags).map(([name, flag]) =>
        `${within} -l ${name}${fishValue(program, flag)} -d ${fishQuoted(flag.help)}`
      ),
    ];
  }).map((rule) => `complete -c ${program.name} ${rule}\n`).join("");
}
