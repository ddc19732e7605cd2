/** Builds the command that starts Claude's UI, with the plugins that hcom needs in it. */
import { refuse } from "../../system/refusal.ts";
import { shellWords } from "../../system/text.ts";
import { GATE_SECONDS, hookGroup } from "../hook_settings.ts";
import { lastValue, type NativeOption, splitForeign, without } from "../options.ts";
import type { Tracking, Tui, TuiCommand, TuiStart } from "../tui.ts";
import { joinedFlags, limitOptions, MODE_FLAGS, NO_EFFORT_OVERRIDE, resumeFlags } from "./flags.ts";
import { GRAMMAR } from "./grammar.ts";
import { pluginFiles } from "./plugin.ts";
import type { ClaudeSession } from "./transcript.ts";
import { mainCheckoutOf, worktreeName } from "./worktree.ts";

function plugins(
  { folder, reportFile, post, gate }: Tracking,
  args: string[],
): Record<string, string> {
  const effort = lastValue("--effort", splitForeign(GRAMMAR, args));
  return {
    ...pluginFiles(`${folder}/plugin`, "hcom-watcher", import.meta.resolve("./reporter.js"), {
      REPORT_FILE: reportFile,
      LAUNCH_EFFORT: effort ?? null,
    }),
    // The model is told this name as the source of its mail.
    ...pluginFiles(`${folder}/inbox`, "hcom", import.meta.resolve("./inbox.js"), {
      POST: post,
      REQUESTS_FILE: `${reportFile}.requests`,
    }, { UserPromptSubmit: [hookGroup(shellWords(gate), GATE_SECONDS)] }),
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
  const isNewSession = fork || saved?.isCleared;
  const worktree = isNewSession && saved?.worktree?.path === saved?.cwd
    ? saved?.worktree
    : undefined;
  return {
    // Claude refuses to resume a session that entered its worktree from inside it.
    startsIn: worktree ? mainCheckoutOf(worktree) : undefined,
    args: [
      ...settings,
      ...(fork ? ["--fork-session"] : []),
      ...(worktree ? [`--worktree=${worktree.name}`] : []),
      ...(tracking
        ? ["plugin", "inbox"].map((name) => `--plugin-dir=${tracking.folder}/${name}`)
        : []),
      ...(prompt ? ["--", prompt] : []),
    ],
    env: saved?.effort ? NO_EFFORT_OVERRIDE : {},
    files: tracking && plugins(tracking, settings),
    needsBell: tracking !== undefined,
  };
}

export const tui: Tui<ClaudeSession> = {
  command,
  optionsOf: limitOptions,
  withSettings(options, { model, effort, permissions }, folder) {
    const flags = joinedFlags({
      model,
      effort,
      "permission-mode": permissions,
      worktree: worktreeName(folder),
    });
    const replaced = flags.map((flag) => flag.split("=")[0]);
    if (permissions) replaced.push(MODE_FLAGS);
    return [
      ...without(replaced.join(" "), options),
      ...flags.map((flag) => flag.split(/=(.*)/s, 2) as NativeOption),
    ];
  },
  grammar: GRAMMAR,
};
