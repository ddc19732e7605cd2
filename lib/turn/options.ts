/** What each portable option is called and takes, whichever harness it is for. */
import type { Descriptor } from "../harness/descriptor.ts";
import type { OptionName, Portable, PortableOptions } from "../harness/portable.ts";
import { namesWith, partOf } from "../harness/registry.ts";
import { isSetting } from "../harness/saved.ts";
import { refuse } from "../system/refusal.ts";

/** A test for valid values, and a phrase that describes them in an error. */
export type Check = readonly [(value: unknown) => boolean, string];

const MAX_STEPS = 10_000;
const MAX_TOKENS = 100_000_000;

function isFile(path: unknown): boolean {
  try {
    return typeof path === "string" && path.startsWith("/") && Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}

function upTo(most: number): Check {
  return [
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= most,
    `a whole number from 1 to ${most}`,
  ];
}

export const NAMES: Check = [
  (value) => Array.isArray(value) && value.every((name) => name === "" || isSetting(name)),
  "a list of names",
];
const SWITCH: Check = [(value) => typeof value === "boolean", "true or false"];
const PROMPT: Check = [
  (value) => typeof value === "string" && /\S/.test(value) && !/\0|\p{Cs}/u.test(value),
  "text that is not blank and has no NUL",
];

const USE_ACCESS = "Limit it with --access read or --access write.";
const USE_NATIVE = "Use the harness's own config, or its own flag after --.";
const USE_PROMPT = "Put the text in the prompt.";

/** Each option's check, and what to suggest when a harness lacks the option. */
export const OPTIONS: Record<OptionName, { check: Check; hint: string }> = {
  tools: { check: NAMES, hint: USE_ACCESS },
  excludeTools: { check: NAMES, hint: USE_ACCESS },
  autonomy: { check: SWITCH, hint: "It never asks before it runs a tool, so leave the flag out." },
  isolation: { check: [(value) => value === "tool-free", "tool-free"], hint: USE_ACCESS },
  systemPrompt: { check: PROMPT, hint: USE_PROMPT },
  appendSystemPrompt: { check: PROMPT, hint: USE_PROMPT },
  contextWindow: { check: upTo(MAX_TOKENS), hint: USE_NATIVE },
  maxSteps: { check: upTo(MAX_STEPS), hint: "Limit the response with --timeout." },
  memory: { check: SWITCH, hint: USE_NATIVE },
  write: { check: SWITCH, hint: "Pass --access read." },
  shell: { check: SWITCH, hint: USE_ACCESS },
  noExtensions: { check: SWITCH, hint: USE_NATIVE },
  noSkills: { check: SWITCH, hint: USE_NATIVE },
  noTools: { check: SWITCH, hint: 'Pass --tools "" where that is offered, or --access read.' },
  noInstructionFiles: { check: SWITCH, hint: USE_NATIVE },
  skills: { check: NAMES, hint: USE_NATIVE },
  agent: { check: [isSetting, "a name"], hint: USE_NATIVE },
  extension: {
    check: [(value) => Array.isArray(value) && value.every(isFile), "the absolute path of a file"],
    hint: USE_NATIVE,
  },
};

const OPTION_NAMES = Object.keys(OPTIONS) as OptionName[];

/** Options that limit a run when false. Setting one to true only lifts a config file's false. */
export const LIFTABLE = ["memory", "write", "shell"] as const;

/** Whether the option only lifts a config file's limit, and so asks nothing of the harness. */
export function isLifted(name: OptionName, options: PortableOptions): boolean {
  return options[name] === true && LIFTABLE.some((liftable) => liftable === name);
}

/** The options that are set. A `noSkills` that is false, or an empty `extension`, is not. */
export function namesIn(options: PortableOptions): OptionName[] {
  return OPTION_NAMES.filter((name) => {
    if (name.startsWith("no") && options[name] === false) return false;
    if (name === "extension" && options.extension?.length === 0) return false;
    return options[name] !== undefined;
  });
}

/** The flag that gives an option this value. */
export function flagOf(name: OptionName, value?: unknown): string {
  const words = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return value === false ? `--no-${words}` : `--${words}`;
}

/** The flag of each portable option that the request has. */
export function portableFlags(request: PortableOptions): string[] {
  return namesIn(request).map((name) => flagOf(name, request[name]));
}

interface Offer {
  harness: string;
  spelling: string;
}

/** The harnesses that have an option or a tool, each with the name that `find` gives for it. */
export async function offeredBy(
  find: (table: Portable, descriptor: Descriptor) => string | undefined,
): Promise<Offer[]> {
  const offers = await Promise.all(
    namesWith("portable").map(async (harness) => {
      const spelling = find(await partOf(harness, "portable"), await partOf(harness, "descriptor"));
      return spelling === undefined ? [] : [{ harness, spelling }];
    }),
  );
  return offers.flat();
}

/** The refusal of an option that a harness lacks. `problem` is a sentence. */
export function unsupported(
  option: string,
  problem: string,
  hint: string,
  supportedBy: Offer[],
): Error {
  return refuse("unsupported-option", `${problem} ${hint}`, { option, hint, supportedBy });
}
