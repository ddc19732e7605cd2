/** Every harness, and what it can do. A part is loaded only by the command that uses it. */
import { load } from "../system/lazy.ts";
import type { Headless } from "./dialect.ts";
import type { Routing } from "./endpoint.ts";
import type { SessionStore } from "./session.ts";
import type { Tui } from "./tui.ts";

/** The harnesses whose sessions Baton reads, runs and resumes. */
export type HarnessName = "codex" | "claude" | "pi";

/** Each part is the export of that name, in the file of that name, in the harness's folder. */
interface Harness {
  sessions(): Promise<SessionStore>;
  headless(): Promise<Headless>;
  tui(): Promise<Tui>;
  routing(): Promise<Routing>;
}

function inFolder(name: HarnessName): Harness {
  const part = <Part>(file: keyof Harness): Promise<Part> =>
    load(import.meta.resolve(`./${name}/${file}.ts`), file);
  return {
    sessions: () => part("sessions"),
    headless: () => part("headless"),
    tui: () => part("tui"),
    routing: () => part("routing"),
  };
}

export const HARNESSES: Record<HarnessName, Harness> = {
  codex: inFolder("codex"),
  claude: inFolder("claude"),
  pi: inFolder("pi"),
};

export const HARNESS_NAMES = Object.keys(HARNESSES) as HarnessName[];

export function isHarness(name: unknown): name is HarnessName {
  return HARNESS_NAMES.includes(name as HarnessName);
}

/** Names that hcn's callers may send. They are refused as unsupported, not as misspelt. */
export const OTHER_HARNESSES: readonly string[] = [
  "grok",
  "muse",
  "cursor",
  "antigravity",
  "popeye",
  "opencode",
];

/** The releases that the test suite runs. */
export const TESTED_VERSIONS: Record<HarnessName | "grok", string> = {
  codex: "0.177.4",
  claude: "2.1.358",
  pi: "1.11.0",
  grok: "1.0.41",
};
