import type { Harmless } from "../redact.ts";

/** What may be shown of Claude's command line. A tool rule can quote a command, so none is here. */
export const harmless: Harmless = {
  words: `-p --print --verbose --include-partial-messages --fork-session --bare --safe-mode
    --restricted --strict-mcp-config --disable-slash-commands --dangerously-skip-permissions
    --allow-dangerously-skip-permissions --no-session-persistence`,
  flags: `--model --fallback-model --effort --permission-mode --permission-prompt-tool -r --resume
    --session-id --input-format --output-format --add-dir --setting-sources --tools --max-turns`,
};
