import type { Harmless } from "../redact.ts";

const KEYS = `model model_reasoning_effort model_provider sandbox_mode approval_policy
  approvals_reviewer default_permissions sandbox_workspace_write(\\.\\w+)?
  features\\.\\w+`;

/** What may be shown of Codex's command line.  */
export const harmless: Harmless = {
  words: `exec resume fork app-server - --json --skip-git-repo-check --listen stdio:// --no-daemon
    --oss --search --ephemeral --strict-config --approve-for-me --yolo
    --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust`,
  flags: `-m --model -s --sandbox -a --ask-for-approval -p --profile -C --cd --add-dir --enable
    --disable --local-provider`,
  settings: { flags: "-c --config", keys: new RegExp(`^(${KEYS.split(/\s+/).join("|")})$`) },
};
