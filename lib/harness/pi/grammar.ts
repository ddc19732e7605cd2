/** The flags of Pi's UI, sorted by the values that they take and by how hcom treats them. */
import type { Grammar } from "../options.ts";

export const GRAMMAR: Grammar = {
  switches: `--no-tools -nt --no-builtin-tools -nbt --no-extensions -ne --no-mcp --no-skills -ns
    --no-prompt-templates -np --no-themes --no-context-files -nc --verbose --approve -a --no-approve -na
    --offline`,
  one:
    `--provider --model --api-key --system-prompt --append-system-prompt --session-dir --agent-dir --name
    -n --models --tools -t --exclude-tools -xt --thinking --extension -e --skill --prompt-template --theme
    --use-theme --tui-mode`,
  many: "",
  reserved:
    "--mode --print -p --continue -c --resume -r --session --session-id --fork --no-session --export",
  once: "--name -n",
  paths: "--extension -e --skill --prompt-template --theme --system-prompt --append-system-prompt",
};
