/** What every entry shares: dispatch, `--help`, `--version`, and errors without stack traces. */
import { Args, type Command, type Program, UsageError } from "../system/args.ts";
import { load } from "../system/lazy.ts";
import { nearest } from "../system/nearest.ts";
import { draw, print, printJson, tell } from "../system/output.ts";
import { messageOf, reasonOf, Refusal } from "../system/refusal.ts";
import { VERSION } from "../system/version.ts";

/** Returns the exit code, or nothing for 0. `raw` is everything after the command's name. */
export type Handler = (args: Args, raw: string[]) => number | void | Promise<number | void>;

export interface Entry {
  program: Program;
  handlers: Record<string, Handler>;
  /** The command meant when the first argument names none. */
  implied?: string;
  /** What a call with no arguments does, in place of the help. */
  bare?: Handler;
  /** Suggests a command to run after this error, unless the message already ends with one. */
  next?(reason: string, message: string, argv: string[]): string | undefined;
  /** Rewrites the arguments to put the command first, for a program that allows words before it. */
  reorder?(argv: string[]): string[];
  /** Is given arguments that name no command. If it returns true, the program exits 0. */
  excuse?(argv: string[]): Promise<boolean>;
  /** The exit code for an error other than one of usage; 1 by default. */
  exitCode?(error: unknown): number;
  /** The lines of JSON for a refusal under `--json`. Undefined means the usual error object. */
  refusalLines?(
    refusal: Refusal,
    command: string | undefined,
    words: string[],
  ): unknown[] | undefined;
  /** Write an error as JSON on stderr, under `--json` and whenever stderr is not a terminal. */
  refusesOnStderr?: true;
}

/** A handler that is loaded only if its command is the one that runs. */
export function lazy(url: string, name: string): Handler {
  return async (args, raw) => (await load<Handler>(url, name))(args, raw);
}

async function help(program: Program, command?: Command): Promise<number> {
  const { commandHelp, programHelp } = await import("./help.ts");
  print(command ? commandHelp(program, command) : programHelp(program));
  return 0;
}

async function dispatch(entry: Entry, argv: string[]): Promise<number> {
  const { program, handlers, implied } = entry;
  const find = (word?: string): Command | undefined =>
    program.commands.find(({ name, aliases }) => name === word || aliases?.includes(word ?? ""));
  const [first] = argv;
  if (first === "--version") {
    print(VERSION);
    return 0;
  }
  if (first === undefined && entry.bare) return await entry.bare(new Args(), []) ?? 0;
  if (first === "help" && argv[1] !== undefined && !implied) {
    return dispatch(entry, [argv[1], "--help"]);
  }
  if (first === "help" || (!implied && [undefined, "--help", "-h"].includes(first))) {
    return help(program, find(argv[1]));
  }
  const command = find(first) ?? find(implied);
  if (!command && await entry.excuse?.(argv)) return 0;
  if (!command || !handlers[command.name]) {
    const { publicCommands } = await import("./help.ts");
    const near = nearest(first, publicCommands(program).map(({ name }) => name));
    throw new UsageError(
      `There is no such command.${near ? ` Did you mean \`${program.name} ${near}\`?` : ""}`,
    );
  }
  const raw = argv.slice(find(first) ? 1 : 0);
  const args = await Args.parse(command.flags, raw);
  if (args.has("help")) return help(program, command);
  return await handlers[command.name](args, raw) ?? 0;
}

/** Tells a person, a program or both why the command did not go on. */
function report(entry: Entry, argv: string[], error: unknown): void {
  const { program, refusesOnStderr, refusalLines, implied, next } = entry;
  const { name, commands } = program;
  const command = commands.find((known) => known.name === argv[0]);
  const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const wantsJson = own.includes("--json");
  const help = `See \`${name}${command ? ` ${command.name}` : ""} --help\`.`;
  const message = error instanceof UsageError ? `${error.message} ${help}` : messageOf(error);
  const json = { error: reasonOf(error), message, details: {} };
  if (refusesOnStderr && (wantsJson || !Deno.stderr.isTerminal())) {
    return draw(JSON.stringify(json) + "\n");
  }
  const hasCode = error instanceof Refusal && !(error instanceof UsageError);
  tell(`${name}: ${message}${hasCode ? ` [${error.reason}]` : ""}`);
  const remedy = next?.(reasonOf(error), message, argv);
  if (remedy) tell(`Next: ${remedy}`);
  if (!wantsJson || !(error instanceof Refusal)) return;
  (refusalLines?.(error, command?.name ?? implied, own) ?? [json]).forEach(printJson);
}

export async function main(entry: Entry): Promise<never> {
  const argv = entry.reorder?.(Deno.args) ?? Deno.args;
  const fail = (error: unknown): never => {
    if (error instanceof Deno.errors.BrokenPipe) Deno.exit(1);
    try {
      report(entry, argv, error);
    } finally {
      // Exit with the right code even if the report throws, as it does once stdout is closed.
      Deno.exit(error instanceof UsageError ? 2 : entry.exitCode?.(error) ?? 1);
    }
  };
  addEventListener("unhandledrejection", (event) => fail(event.reason));
  addEventListener("error", (event) => fail(event.error));
  Deno.exit(await dispatch(entry, argv).catch(fail));
}
