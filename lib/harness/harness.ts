/** One harness: what is known about it without loading anything, and the parts that it has. */
import { load } from "../system/lazy.ts";
import type { Daemon } from "../system/shared.ts";
import type { Mode } from "./capabilities.ts";
import type { Changes } from "./changes.ts";
import type { Context } from "./context.ts";
import type { Conversation } from "./conversation.ts";
import type { Descriptor, Models } from "./descriptor.ts";
import type { Headless } from "./dialect.ts";
import type { Routing } from "./endpoint.ts";
import type { Hooks } from "./hooks.ts";
import type { Inbox } from "./inbox.ts";
import type { Live } from "./live.ts";
import type { PaneDriver } from "./pane.ts";
import type { Portable } from "./portable.ts";
import type { Harmless } from "./redact.ts";
import type { Servers } from "./server.ts";
import type { SessionStore } from "./session.ts";
import type { Team } from "./team.ts";
import type { Tui } from "./tui.ts";

/** Each part is the export of that name, from the file of that name, in the harness's folder. */
export interface Parts {
  /** Finds and reads its saved sessions. */
  sessions: SessionStore;
  /** Gets a response from it with no UI. */
  headless: Headless;
  /** Its own words for the portable options. */
  portable: Portable;
  /** What hosts are told about it. */
  descriptor: Descriptor;
  /** Lists the models that its own files declare. */
  models: Models;
  /** Counts the tokens that a prompt would bring its context to. */
  context: Context;
  /** Starts its terminal UI. */
  tui: Tui;
  /** Gives a session another model, folder or permissions. */
  changes: Changes;
  /** Says where its requests go. */
  routing: Routing;
  /** Follows a UI that hcom launched. */
  live: Live;
  /** Gives such a UI mail, prompts and answers. */
  inbox: Inbox;
  /** Reads what was said in a session. */
  conversation: Conversation;
  /** Gives an agent the tools of `--team`. */
  team: Team;
  /** Installs and checks the gate of a reset. */
  hooks: Hooks;
  /** Reads its UI in a pane, and clears it. */
  pane: PaneDriver;
  /** Reaches the server that runs its sessions, where that is not the UI itself. */
  server: Servers;
}

type LazyParts = { [Name in keyof Parts]: () => Promise<Parts[Name]> };

/** What a command line may ask of some harnesses only. */
export type Ability = "inspect" | "relayApprovals" | "chooseProvider" | "sandbox" | "viewImages";

export interface Harness extends Partial<LazyParts> {
  /** Its command, and its name on Baton's command lines. */
  name: string;
  title: string;
  npmPackage: string;
  /** The release that the lab runs. */
  testedVersion: string;
  abilities: readonly Ability[];
  /** The modes in which its answer comes piece by piece. In the others it comes in whole messages. */
  streamsTokens?: readonly Mode[];
  /** Whether a process with this name is the harness. */
  isProcess(name: string): boolean;
  /** Whether its process with these arguments holds sessions for others, and outlives them. */
  isServer?(argv: readonly string[]): boolean;
  daemon?: Daemon;
  /** The variables that it sets for the commands that it runs. A new agent must inherit none. */
  variables: { session: string; pid?: string; others?: readonly string[] };
  /** Whether a session is still saved at a location that its store gave. */
  isSaved?(location: string): boolean;
  /** What may be shown of its command line. */
  harmless: Harmless;
}

/** The named parts of the harness whose `mod.ts` has this `import.meta`. Each loads when first used. */
export function parts<Name extends keyof Parts>(
  meta: ImportMeta,
  ...names: Name[]
): Pick<LazyParts, Name> {
  return Object.fromEntries(
    names.map((name) => [name, () => load(meta.resolve(`./${name}.ts`), name)]),
  ) as Pick<LazyParts, Name>;
}

/** Matches a program's own name, also with the suffix that an installer gives it. */
export function named(program: string): Harness["isProcess"] {
  const pattern = new RegExp(`^${program}(\\.exe|-(\\d|linux-|macos-).*)?$`);
  return (name) => pattern.test(name);
}
