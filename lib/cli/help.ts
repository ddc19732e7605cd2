/** Writes the text of `--help` from the definitions of the commands. */
import type { Command, Program } from "../system/args.ts";
import { table } from "../system/columns.ts";

function indented(rows: string[][]): string {
  return table(rows).replace(/^/gm, "  ");
}

function usage({ name, operands }: Command): string {
  return operands ? `${name} ${operands}` : name;
}

/** A command with no example is internal: Baton runs it, and people do not. */
export function publicCommands({ commands }: Program): Command[] {
  return commands.filter(({ example }) => example !== "");
}

export function programHelp(program: Program): string {
  const commands = publicCommands(program);
  const lines = indented(commands.map((command) => [usage(command), command.summary])).split("\n");
  return [
    `${program.name}: ${program.summary}`,
    ...Map.groupBy(commands, ({ group = "Commands" }) => group).entries().map(([heading, group]) =>
      `${heading}:\n${group.map((command) => lines[commands.indexOf(command)]).join("\n")}`
    ),
    `Example:\n  ${commands[0].example}`,
    `Each command takes --help. \`${program.name} --version\` prints the version.`,
  ].join("\n\n");
}

export function commandHelp(program: Program, command: Command): string {
  const flags = Object.entries(command.flags).map(([name, { value, help, short }]) => {
    const spelling = [short && `-${short},`, `--${name}`, value].filter(Boolean).join(" ");
    return [spelling, help];
  });
  return [
    `Usage: ${program.name} ${usage(command)}${flags.length > 0 ? " [flags]" : ""}`,
    `${command.summary}.${command.aliases ? ` Also: ${command.aliases.join(", ")}.` : ""}`,
    command.notes,
    flags.length > 0 && `Flags:\n${indented(flags)}`,
    command.example && `Example:\n  ${command.example}`,
  ].filter(Boolean).join("\n\n");
}
