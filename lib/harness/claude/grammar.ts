/** The flags of Claude's UI, sorted by the values that they take and by how hcom treats them. */
import type { Grammar } from "../options.ts";

export const GRAMMAR: Grammar = {
  switches:
    `--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --brief --chrome
    --dangerously-skip-permissions --disable-slash-commands --exclude-dynamic-system-prompt-sections --ide
    --no-chrome --restricted --strict-mcp-config --verbose`,
  one:
    `--agent --agents --append-system-prompt --append-system-prompt-file --autocompact --debug-file
    --effort --fallback-model --model -n --name --permission-mode --plugin-dir --plugin-url
    --setting-sources --settings --system-prompt --system-prompt-file --system-prompt-snapshot`,
  optional: "-w --worktree",
  many:
    `--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
    --mcp-config --tools`,
  // `--bare` and `--safe-mode` skip the hook that reports the session.
  reserved:
    `-p --print -r --resume -c --continue --fork-session --session-id --from-pr --teleport --bg
    --background --cloud --desktop --tmux --bare --safe-mode`,
  once: "--file -w --worktree -n --name",
  paths:
    `--settings --plugin-dir --mcp-config --add-dir --append-system-prompt-file --system-prompt-file
    --debug-file`,
  // A project defines its own agents, and in any other project Claude ignores their names.
  limitingByFolder: "--agent",
};
