/** The flags of Codex's UI, grouped by how many values they take and how a launch treats them. */
import type { Grammar } from "../options.ts";

export const GRAMMAR: Grammar = {
  switches:
    `--strict-config --oss --approve-for-me --dangerously-bypass-approvals-and-sandbox --yolo
    --dangerously-bypass-hook-trust --search --no-alt-screen --worktree`,
  one:
    `-c --config --enable --disable -m --model --local-provider -p --profile -s --sandbox --add-dir
    -a --ask-for-approval`,
  many: "-i --image",
  reserved: "-C --cd --remote --remote-auth-token-env --no-daemon --cloud --env",
  once: "-i --image --worktree",
};
