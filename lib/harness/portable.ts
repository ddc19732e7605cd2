/** The options that mean the same for every harness that has them. */
import type { Env } from "../system/environment.ts";
import { refuse } from "../system/refusal.ts";
import type { Access } from "./access.ts";
import type { NativeOption } from "./options.ts";
import type { SavedSession } from "./saved.ts";
import type { Place } from "./session.ts";

/** A harness that lacks one of these refuses it. */
export interface PortableOptions {
  /** The only tools, which run unasked: portable names, toolsets or `native:NAME`. */
  tools?: string[];
  /** Tools to take away, named as in `tools`. */
  excludeTools?: string[];
  /** True runs every tool unasked and with no sandbox. False keeps the harness's checks on. */
  autonomy?: boolean;
  /** A new session with no tool, instruction file, hook, skill or extension. */
  isolation?: "tool-free";
  /** Text in place of the harness's own system prompt. */
  systemPrompt?: string;
  /** Text to follow the system prompt. */
  appendSystemPrompt?: string;
  /** The size in tokens that the harness keeps the context within, by compacting it. */
  contextWindow?: number;
  /** The most model calls in one response. */
  maxSteps?: number;
  /** False turns off the harness's memory across sessions. True lifts a config file's false. */
  memory?: boolean;
  /** False takes away the tools that edit files. True lifts a config file's false. */
  write?: boolean;
  /** False takes away the tools that run commands. True lifts a config file's false. */
  shell?: boolean;
  /** Load none of the installed extensions. */
  noExtensions?: boolean;
  /** Load no skill. */
  noSkills?: boolean;
  /** Offer the model no tool. */
  noTools?: boolean;
  /** Load no instruction file, such as `AGENTS.md`. */
  noInstructionFiles?: boolean;
  /** The only skills: names of the user's own, or absolute paths. */
  skills?: string[];
  /** The harness's named agent that a new session runs as. */
  agent?: string;
  /** Absolute paths of extensions to load. */
  extension?: string[];
}

export type OptionName = keyof PortableOptions;

export const TOOL_NAMES = [
  "read",
  "write",
  "edit",
  "shell",
  "grep",
  "glob",
  "list",
  "web-fetch",
  "web-search",
  "subagent",
  "skill",
] as const;

/** What an option adds to the harness's command. */
export interface NativeWords {
  args?: string[];
  env?: Env;
}

/** The run that an option is for. */
export interface Setting<Saved extends SavedSession = SavedSession> {
  place: Place;
  /** The session that is continued, with the permissions that it is about to be given. */
  saved?: Saved;
  isResume: boolean;
  /** The limit that a flag or a config file puts on this run. */
  access?: Access;
  /** The caller's native arguments, which follow the option's. */
  passthrough: readonly string[];
  /** The native tools that the caller named, and so lets run unasked. */
  granted: readonly string[];
}

/** How one harness carries out one portable option. */
export interface Row<Value, Saved extends SavedSession = SavedSession> {
  /** The harness would ignore the option on a resume, so it is refused there. */
  isForNewSessions?: boolean;
  /** The least and the most that a number may be. */
  range?: readonly [number, number];
  /**
   * The native tools that the option takes away. The `tools` or `excludeTools` row applies that.
   */
  excludes?: readonly string[];
  /**
   * The option as the harness takes it. A list of tools has native names by now, and only one of
   * the `tools` and `excludeTools` rows is called.
   */
  native?(value: Value, setting: Setting<Saved>): NativeWords;
}

/** What the `tools` row also says about a harness's tools. */
export interface Vocabulary<Saved extends SavedSession = SavedSession> {
  /**
   * The native tools for each portable name. Granting it gives the first; excluding it takes all.
   */
  names: Partial<Record<typeof TOOL_NAMES[number], readonly string[]>>;
  /** The tools of `--access read`. */
  readOnly: readonly string[];
  /** Whether the run could have this tool if no option were given. */
  usual(setting: Setting<Saved>): (tool: string) => boolean;
}

/** One row for each option that a harness has. */
export type Portable<Saved extends SavedSession = SavedSession> = {
  [Name in OptionName]?:
    & Row<NonNullable<PortableOptions[Name]>, Saved>
    & (Name extends "tools" ? Vocabulary<Saved> : unknown);
};

/** The row of an option that stands for fixed arguments. */
export function fixed(...args: string[]): Row<unknown> {
  return { native: () => ({ args }) };
}

/** Refuses a native argument that would undo a limit on tools. */
export function assertNoToolFlag(rivals: readonly NativeOption[]): void {
  if (rivals.length === 0) return;
  throw refuse(
    "mutually-exclusive-options",
    `The ${
      rivals[0][0]
    } after -- would undo this run's limit on tools. Remove it, and name the tool as native:NAME.`,
  );
}
