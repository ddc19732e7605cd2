import { refuse } from "../../system/refusal.ts";
import { splitForeign } from "../options.ts";
import { reporterModule } from "../report.ts";
import type { Tracking, Tui, TuiCommand, TuiStart } from "../tui.ts";
import { limitOptions, NO_EFFORT_OVERRIDE, resumeFlags } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import type { ClaudeSession } from "./transcript.ts";

/** A plugin, because Claude keeps only the last `--settings` and the user may pass one. */
function plugin({ folder, reportFile }: Tracking, args: string[]): Record<string, string> {
  const effort = splitForeign(GRAMMAR, args).findLast(([name]) => name === "--effort")?.[1];
  return {
    [`${folder}/plugin/.claude-plugin/plugin.json`]: JSON.stringify({ name: "hcom" }),
    [`${folder}/plugin/hooks/hooks.json`]: JSON.stringify({ modules: ["./reporter.js"] }),
    [`${folder}/plugin/hooks/reporter.js`]: reporterModule(import.meta.resolve("./reporter.js"), {
      REPORT_FILE: reportFile,
      LAUNCH_EFFORT: effort ?? null,
    }),
  };
}

function command({ saved, fork, options, prompt, tracking }: TuiStart<ClaudeSession>): TuiCommand {
  if (prompt?.trimStart().startsWith("/")) {
    throw refuse(
      "invalid-request",
      "Claude's UI runs a prompt that starts with / as a command, and has no escape. Start it with a word.",
    );
  }

  const settings = saved ? resumeFlags(saved, options) : options.flat();
  // Claude isolates a resumed session in its worktree again, but neither a fork nor a new one.
  const worktree = (fork || saved?.isCleared) && saved?.worktree;
  return {
    args: [
      ...settings,
      ...(fork ? ["--fork-session"] : []),
      ...(worktree && worktree.path === saved?.cwd ? [`--worktree=${worktree.name}`] : []),
      ...(tracking ? [`--plugin-dir=${tracking.folder}/plugin`] : []),
      ...(prompt ? ["--", prompt] : []),
    ],
    env: saved?.effort ? NO_EFFORT_OVERRIDE : {},
    files: tracking && plugin(tracking, settings),
  };
}

export const tui: Tui<ClaudeSession> = {
  command,
  optionsOf: limitOptions,
  grammar: GRAMMAR,
};
