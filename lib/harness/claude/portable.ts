/** Translates the portable options of `hcn` into Claude's flags and variables. */
import { refuse } from "../../system/refusal.ts";
import { type NativeOption, splitForeign } from "../options.ts";
import {
  assertNoToolFlag,
  fixed,
  type NativeWords,
  type Portable,
  type Row,
  type Setting,
} from "../portable.ts";
import { limitOptions } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import { defaultMode } from "./limits.ts";
import { NARROWEST_MODE } from "./modes.ts";
import { settingsVariables } from "./settings.ts";
import { claudeHome } from "./store.ts";
import { READ_TOOLS } from "./tool_limits.ts";
import type { ClaudeSession } from "./transcript.ts";

type Run = Setting<ClaudeSession>;

const SHELL = ["Bash", "PowerShell", "Monitor", "Workflow"];
const EDIT = ["Edit", "NotebookEdit"];
const NAMES = {
  read: ["Read"],
  write: ["Write"],
  edit: EDIT,
  shell: SHELL,
  grep: ["Grep"],
  glob: ["Glob"],
  "web-fetch": ["WebFetch"],
  "web-search": ["WebSearch"],
  subagent: ["Agent", "Workflow"],
  skill: ["Skill"],
};
const NO_MEMORY = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";

function optionsOf({ passthrough }: Run): NativeOption[] {
  return splitForeign(GRAMMAR, passthrough);
}

/**
 * Limits a run to `tools`. Claude adds up repeated `--tools` flags, so any other tool that the command
 * already lists has to be denied.
 */
function onlyTools(tools: string[], run: Run): NativeWords {
  const { saved, access, granted } = run;
  assertNoToolFlag(optionsOf(run).filter(([name]) => name === "--tools"));
  if (tools.some((tool) => tool.startsWith("mcp__"))) {
    throw refuse(
      "invalid-tool-grant",
      "Claude cannot be held to some of its MCP tools. Use --exclude-tools for the others.",
    );
  }
  // The command already holds the session to its own tools, and a denial cannot be taken back.
  const lost = tools.find((tool) => saved?.tools?.includes(tool) === false);
  if (lost) {
    throw refuse(
      "invalid-tool-grant",
      `This session is held to a list of tools that lacks ${lost}. Ask for less, or resume it with --access write.`,
    );
  }
  const earlier = [
    ...(access === "read" ? READ_TOOLS : []),
    ...saved?.tools ?? [],
    // On a resume, Claude offers and records each tool of the first turn again, unless it is denied.
    ...(saved ? Object.values(NAMES).flat() : []),
  ];
  const denied = new Set(["mcp__*", ...earlier.filter((tool) => !tools.includes(tool))]);
  // A tool in `--allowedTools` may write anywhere, which would undo each of these limits.
  const isLimited = access || saved?.sandboxed || saved?.permissionMode === NARROWEST_MODE;
  return {
    args: [
      `--tools=${tools}`,
      `--disallowedTools=${[...denied]}`,
      ...(granted.length > 0 && !isLimited ? [`--allowedTools=${granted}`] : []),
    ],
  };
}

function autonomy(isOn: boolean, run: Run): NativeWords {
  const { saved, access, place } = run;
  if (isOn) {
    return {
      args: ["--dangerously-skip-permissions", ...limitOptions({ tools: saved?.tools }).flat()],
    };
  }
  const mode = access ? undefined : saved?.permissionMode ?? defaultMode(place, optionsOf(run));
  return { args: mode === "bypassPermissions" ? ["--permission-mode=default"] : [] };
}

/** A resume sends the system prompt that the session recorded, unless that record is turned off. */
function promptRow(flag: string): Row<string> {
  return {
    native: (text, { isResume }) => ({
      args: [`${flag}=${text}`, ...(isResume ? ["--system-prompt-snapshot=off"] : [])],
    }),
  };
}

function noMemory(_: boolean, run: Run): NativeWords {
  const set = settingsVariables(run.place, optionsOf(run)).findLast((env) => NO_MEMORY in env);
  if (!set || /^(1|true)$/i.test(String(set[NO_MEMORY]))) {
    // With only the variable, Claude still writes its memory unasked.
    const files = `/${claudeHome(run.place)}/projects/*/memory/**`;
    return { env: { [NO_MEMORY]: "1" }, args: [`--disallowedTools=Edit(${files})`] };
  }
  throw refuse(
    "invalid-option-value",
    `Claude's settings set ${NO_MEMORY}, which would keep its memory on. Remove it from their "env".`,
  );
}

export const portable: Portable<ClaudeSession> = {
  tools: {
    names: NAMES,
    readOnly: READ_TOOLS,
    usual: ({ saved }) => (tool) => saved?.tools?.includes(tool) ?? true,
    native: onlyTools,
  },
  excludeTools: {
    native: (tools) => ({ args: [`--disallowedTools=${tools}`] }),
  },
  write: { excludes: ["Write", ...EDIT] },
  shell: { excludes: SHELL },
  autonomy: { native: autonomy },
  // `--bare` would do too, but with it Claude cannot use a subscription's login.
  isolation: {
    ...fixed("--safe-mode", "--tools=", "--disallowedTools=*", "--strict-mcp-config"),
    isForNewSessions: true,
  },
  systemPrompt: promptRow("--system-prompt"),
  appendSystemPrompt: promptRow("--append-system-prompt"),
  contextWindow: {
    range: [100_000, 1_000_000],
    native: (tokens) => ({ args: [`--autocompact=${tokens}`] }),
  },
  maxSteps: { native: (steps) => ({ args: [`--max-turns=${steps}`] }) },
  memory: { native: noMemory },
  // `--setting-sources` would drop the user's denials with their hooks, and keep the project's hooks.
  noExtensions: fixed("--safe-mode"),
  noSkills: fixed("--disable-slash-commands"),
  agent: {
    isForNewSessions: true,
    native: (name) => ({ args: [`--agent=${name}`] }),
  },
};
