/** Every harness, and what it can do. A part is loaded only by the command that uses it. */
import type { Headless } from "./dialect.ts";
import type { SessionStore } from "./session.ts";
import type { Tui } from "./tui.ts";

/** The harnesses whose sessions Baton reads, runs and resumes. */
export type HarnessName = "codex" | "claude" | "pi";

interface Harness {
  sessions(): Promise<SessionStore>;
  headless(): Promise<Headless>;
  tui(): Promise<Tui>;
}

export const HARNESSES: Record<HarnessName, Harness> = {
  codex: {
    sessions: async () => (await import("./codex/sessions.ts")).sessions,
    headless: async () => (await import("./codex/headless.ts")).headless,
    tui: async () => (await import("./codex/tui.ts")).tui,
  },
  claude: {
    sessions: async () => (await import("./claude/sessions.ts")).sessions,
    headless: async () => (await import("./claude/headless.ts")).headless,
    tui: async () => (await import("./claude/tui.ts")).tui,
  },
  pi: {
    sessions: async () => (await import("./pi/sessions.ts")).sessions,
    headless: async () => (await import("./pi/headless.ts")).headless,
    tui: async () => (await import("./pi/tui.ts")).tui,
  },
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
