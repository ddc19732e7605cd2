import { shellWords } from "../../system/text.ts";
import { without } from "../options.ts";
import {
  badLaunch,
  hookGroup,
  type Tracking,
  type Tui,
  type TuiCommand,
  type TuiStart,
} from "../tui.ts";
import { NO_EFFORT_OVERRIDE, resumeFlags } from "./flags.ts";
import type { ClaudeSession } from "./transcript.ts";

const MODE = "--permission-mode --dangerously-skip-permissions";
const RECORDED = `${MODE} --model --effort`;

/** A plugin, because Claude keeps only the last `--settings` and the user may pass one. */
function plugin({ folder, report }: Tracking): Record<string, string> {
  return {
    [`${folder}/plugin/.claude-plugin/plugin.json`]: JSON.stringify({ name: "hcom" }),
    [`${folder}/plugin/hooks/hooks.json`]: JSON.stringify({
      hooks: { SessionStart: [hookGroup(shellWords(report), 30)] },
    }),
  };
}

function command({ saved, fork, options, prompt, tracking }: TuiStart<ClaudeSession>): TuiCommand {
  if (prompt?.trimStart().startsWith("/")) {
    throw badLaunch(
      "Claude's UI runs a prompt that starts with / as a command, and has no escape. Start it with a word.",
    );
  }
  // A session that has had no turn records no model, and then the launch's own flags still hold.
  const recorded = saved?.model ? RECORDED : saved ? MODE : "";
  return {
    args: [
      ...without(recorded, options).flat(),
      ...(saved ? resumeFlags(saved) : []),
      ...(fork ? ["--fork-session"] : []),
      ...(tracking ? [`--plugin-dir=${tracking.folder}/plugin`] : []),
      ...(prompt ? ["--", prompt] : []),
    ],
    env: saved?.effort ? NO_EFFORT_OVERRIDE : {},
    files: tracking && plugin(tracking),
  };
}

export const tui: Tui<ClaudeSession> = {
  interface: "claude-cli",
  headlessOptions: (options) => without(RECORDED, options),
  command,
  grammar: {
    switches:
      `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --brief --chrome
      --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections --ide
      --no-chrome --restricted --strict-mcp-config --verbose`,
    one:
      `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file
      --effort --fallback-model --model -n --name --permission-mode --plugin-dir --plugin-url
      --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot`,
    many:
      `--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
      --mcp-config --tools`,
    // `--bare` and `--safe-mode` skip the hook that reports the session.
    reserved:
      `-p --print -r --resume -c --continue --fork-session --session-id --from-pr --teleport --bg
      --background --cloud --desktop -w --worktree --tmux --bare --safe-mode`,
    once: "--file",
  },
};
