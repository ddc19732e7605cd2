/** Where this copy of Baton is, and how it starts its own commands. */
import { exists } from "./files.ts";
import { dirname } from "./paths.ts";

export const COMMANDS = ["hcn", "hcom", "foreman", "reset-hook"] as const;
export type CommandName = typeof COMMANDS[number];

/** Where an install keeps Deno and the sources, below its root. */
export const LIBRARY = "lib/baton";

/** The folder that holds `deno.json`. A compiled binary has none on disk. */
export function sourceRoot(): string {
  return dirname(dirname(import.meta.dirname ?? ""));
}

/** The folder of the installed or compiled commands; undefined in a plain checkout. */
export function binFolder(): string | undefined {
  if (Deno.build.standalone) return dirname(Deno.execPath());
  const source = sourceRoot();
  const bin = `${source.slice(0, -LIBRARY.length)}bin`;
  return source.endsWith(`/${LIBRARY}`) && exists(bin) ? bin : undefined;
}

/** Runs an entry with its own permissions, whatever project lies in the working folder. */
export function entryCommand(deno: string, source: string, name: CommandName): string[] {
  const flags = ["--quiet", "--no-prompt", "--no-remote"];
  return [
    deno,
    "run",
    ...flags,
    `--config=${source}/deno.json`,
    `-P=${name}`,
    `${source}/cmd/${name}.ts`,
  ];
}

/** The words that run one of our commands, with no help from `PATH`. */
export function selfCommand(name: CommandName): string[] {
  const bin = binFolder();
  return bin ? [`${bin}/${name}`] : entryCommand(Deno.execPath(), sourceRoot(), name);
}
