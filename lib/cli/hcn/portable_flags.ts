/** The flags for the portable options, which each harness translates into its own. */
import { type PortableOptions, TOOL_NAMES } from "../../harness/portable.ts";
import { type Args, type Flag, UsageError } from "../../system/args.ts";
import { refuse } from "../../system/refusal.ts";

export const PORTABLE_FLAGS: Record<string, Flag> = {
  tools: { value: "LIST", help: `Only these tools, unasked: ${TOOL_NAMES.join(" ")} native:NAME` },
  "exclude-tools": { value: "LIST", help: "Take these tools away. Repeatable" },
  "no-tools": { help: "Offer no tool" },
  "no-write": { help: "Take away the tools that edit files; a shell can still write" },
  write: { help: 'Lift a config\'s "write": false' },
  "no-shell": { help: "Take away the tools that run commands" },
  shell: { help: 'Lift a config\'s "shell": false' },
  autonomy: { help: "Run every tool unasked, with no sandbox" },
  "no-autonomy": { help: "Keep the harness's checks on, whatever the session or a config says" },
  isolation: {
    value: "MODE",
    help: "tool-free: a new session with no tool, instruction file, hook or skill",
    choices: ["tool-free"],
  },
  "max-steps": { value: "N", help: "The most model calls in one response" },
  "system-prompt": { value: "TEXT", help: "Replace the system prompt" },
  "append-system-prompt": { value: "TEXT", help: "Add to the system prompt" },
  "context-window": { value: "TOKENS", help: "Compact the context to stay within this size" },
  "no-memory": { help: "Turn off the harness's memory across sessions" },
  memory: { help: 'Lift a config\'s "memory": false' },
  "no-extensions": { help: "Load none of the installed extensions" },
  "no-instruction-files": { help: "Load no instruction file" },
  "no-skills": { help: "Load no skill" },
  skills: { value: "LIST", help: "Only these skills, by name or absolute path" },
  agent: { value: "NAME", help: "Start as one of the harness's named agents" },
  extension: { value: "PATH", help: "Load this extension, by its absolute path. Repeatable" },
};

function onOrOff(args: Args, name: string): boolean | undefined {
  if (args.has(name) && args.has(`no-${name}`)) {
    throw refuse("mutually-exclusive-options", `Pass --${name} or --no-${name}, not both.`);
  }
  if (args.has(`no-${name}`)) return false;
  return args.has(name) ? true : undefined;
}

/** Reads a whole number. Its range depends on the harness, and is checked with the request. */
function count(args: Args, name: string): number | undefined {
  const text = args.get(name)?.trim();
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw new UsageError(`--${name} takes a whole number, in digits.`);
}

function items(list: string): string[] {
  return list.split(",").map((item) => item.trim()).filter(Boolean);
}

export function readPortable(args: Args): PortableOptions {
  const list = (name: string): string[] | undefined =>
    args.has(name) ? items(args.get(name) ?? "") : undefined;
  return {
    tools: list("tools"),
    // Every repeat counts. If only the last did, tools that an earlier one excluded would come
    // back.
    excludeTools: args.has("exclude-tools") ? args.all("exclude-tools").flatMap(items) : undefined,
    autonomy: onOrOff(args, "autonomy"),
    isolation: args.get("isolation") as PortableOptions["isolation"],
    systemPrompt: args.get("system-prompt"),
    appendSystemPrompt: args.get("append-system-prompt"),
    contextWindow: count(args, "context-window"),
    maxSteps: count(args, "max-steps"),
    memory: onOrOff(args, "memory"),
    write: onOrOff(args, "write"),
    shell: onOrOff(args, "shell"),
    noExtensions: args.has("no-extensions") || undefined,
    noSkills: args.has("no-skills") || undefined,
    noTools: args.has("no-tools") || undefined,
    noInstructionFiles: args.has("no-instruction-files") || undefined,
    skills: list("skills"),
    agent: args.get("agent"),
    extension: args.has("extension") ? args.all("extension") : undefined,
  };
}
