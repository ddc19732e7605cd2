import type { Harmless } from "../redact.ts";

/** What may be shown of Pi's command line. An extension can be a URL with a login, so none is here. */
export const harmless: Harmless = {
  words: `-p --print --verbose --offline --no-session --no-tools -nt --no-builtin-tools -nbt
    --no-extensions -ne --no-mcp --no-skills -ns --no-prompt-templates -np --no-themes
    --no-context-files -nc --approve -a --no-approve -na`,
  flags: `--mode --provider --model --models --thinking --session --session-id --fork --session-dir
    --agent-dir --tools -t --exclude-tools -xt`,
};
