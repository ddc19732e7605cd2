/** Command lines. One definition gives the parser, `--help` and the shell completions. */
import { nearest } from "./nearest.ts";
import { Refusal } from "./refusal.ts";

export interface Flag {
  /** What its value is called in the help; a flag without one is a switch. */
  value?: string;
  help: string;
  choices?: readonly string[];
  /** One letter that means the same. */
  short?: string;
  /** The kind of stored word that it takes, which `PROGRAM words KIND` prints for a completion. */
  offers?: string;
}

export interface Command {
  name: string;
  aliases?: readonly string[];
  /** What follows the name in the usage line. */
  operands?: string;
  /** The fixed words that it takes as operands. */
  words?: readonly string[];
  /** The kind of stored word that it takes as operands; see {@link Flag.offers}. */
  offers?: string;
  /** The heading that it is listed under. */
  group?: string;
  summary: string;
  notes?: string;
  flags: Record<string, Flag>;
  example: string;
}

export interface Program {
  name: string;
  summary: string;
  commands: readonly Command[];
}

export class UsageError extends Refusal<"usage"> {
  constructor(message: string) {
    super("usage", message);
  }
}

/** A parsed command line. Parsing never fails, so each command can word its own refusals. */
export class Args {
  readonly operands: string[] = [];
  /** What follows `--`, if it is there. */
  rest: string[] | undefined;
  /** Flags that the command does not define, as typed. */
  readonly unknown: string[] = [];
  /** A sentence for each flag with a missing, needless or unlisted value. */
  readonly misused: string[] = [];
  #known: string[] = [];
  #values = new Map<string, string[]>();

  static async parse(flags: Record<string, Flag>, args: readonly string[]): Promise<Args> {
    const parsed = new Args();
    const end = args.includes("--") ? args.indexOf("--") : args.length;
    const own = args.slice(0, end);
    const isOperand = (arg: string): boolean => !arg.startsWith("-");
    const isSwitch = (arg: string): boolean =>
      arg.startsWith("--") && Object.hasOwn(flags, arg.slice(2)) && !flags[arg.slice(2)].value;
    // Loading node:util takes a third of an empty `deno run`, so a line with no value goes without.
    if (own.every((arg) => isOperand(arg) || isSwitch(arg))) {
      parsed.operands.push(...own.filter(isOperand));
      for (const arg of own.filter(isSwitch)) parsed.#values.set(arg.slice(2), []);
      if (end < args.length) parsed.rest = args.slice(end + 1);
    } else await parsed.#read(flags, args);
    return parsed;
  }

  async #read(flags: Record<string, Flag>, args: readonly string[]): Promise<void> {
    this.#known = Object.keys(flags);
    const { parseArgs } = await import("node:util");
    const options = Object.fromEntries(
      Object.entries(flags).map(([name, { value, short }]) =>
        [name, { type: value ? "string" : "boolean", ...(short && { short }) }] as const
      ),
    );
    const { tokens } = parseArgs({ args: [...args], options, strict: false, tokens: true });
    for (const token of tokens) {
      if (token.kind === "option-terminator") {
        this.rest = args.slice(token.index + 1);
        break;
      }
      if (token.kind === "positional") this.operands.push(token.value);
      else if (token.name === "help" || args[token.index] === "-h") this.#values.set("help", []);
      else if (!Object.hasOwn(flags, token.name)) this.unknown.push(args[token.index]);
      else this.#add(token.name, flags[token.name], token.value);
    }
  }

  /** The names of the flags that were given. */
  get given(): string[] {
    return [...this.#values.keys()];
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  /** A flag's value; the last repeat wins. */
  get(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  all(name: string): string[] {
    return this.#values.get(name) ?? [];
  }

  need(name: string): string {
    const value = this.get(name);
    if (value === undefined) throw new UsageError(`--${name} is required.`);
    return value;
  }

  whole(name: string, max: number): number | undefined {
    const value = this.get(name);
    if (value === undefined) return undefined;
    if (/^\d+$/.test(value) && Number(value) <= max) return Number(value);
    throw new UsageError(`--${name} takes a whole number from 0 to ${max}.`);
  }

  /** Refuses a bad flag, and returns the operands if there are from `min` to `max` of them. */
  expect(min: number, max: number = min): string[] {
    if (this.unknown.length > 0) {
      const near = nearest(flagName(this.unknown[0])?.replace(/^-+/, "") ?? "", this.#known);
      throw new UsageError(unknownFlag(this.unknown[0]) + (near ? ` Did you mean --${near}?` : ""));
    }
    if (this.misused.length > 0) throw new UsageError(this.misused[0]);
    const operands = [...this.operands, ...this.rest ?? []];
    if (operands.length < min) throw new UsageError("An argument is missing.");
    if (operands.length > max) {
      throw new UsageError("There are too many arguments; quote text that has spaces.");
    }
    return operands;
  }

  #add(name: string, { value: wanted, choices }: Flag, value: string | undefined): void {
    this.#values.set(name, value === undefined ? this.all(name) : [...this.all(name), value]);
    if (!wanted && value !== undefined) this.misused.push(`--${name} takes no value.`);
    else if (wanted && value === undefined) this.misused.push(`--${name} needs its ${wanted}.`);
    else if (choices && !choices.includes(value ?? "")) {
      this.misused.push(`--${name} takes ${choices.join(" or ")}.`);
    }
  }
}

/** A number of seconds, as typed. `what` names it in the error. */
export function milliseconds(what: string, seconds: string): number {
  if (/^\d{1,9}(\.\d+)?$/.test(seconds)) return Number(seconds) * 1000;
  throw new UsageError(`${what} takes a number of seconds.`);
}

/** The name of a flag as typed, or undefined for text that merely starts with a hyphen. */
export function flagName(argument: string): string | undefined {
  return /^(--[a-z][a-z-]{0,40}|-[A-Za-z])(=|$)/.exec(argument)?.[1];
}

/** The error for an unknown flag. The argument may really be a prompt, so only a flag's name is shown. */
export function unknownFlag(argument: string): string {
  const name = flagName(argument);
  return name ? `There is no flag ${name}.` : "An argument starts with a hyphen but is no flag.";
}
