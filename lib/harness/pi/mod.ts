/** Pi's entry in the registry of harnesses. */
import { exists } from "../../system/files.ts";
import { type Harness, named, parts } from "../harness.ts";

export const pi: Harness = {
  name: "pi",
  title: "Pi",
  npmPackage: "@earendil-works/pi-coding-agent",
  testedVersion: "1.11.0",
  abilities: ["inspect", "chooseProvider"],
  streamsTokens: ["headless-turn", "headless-session"],
  isProcess: named("pi"),
  variables: { session: "PI_SESSION_ID", others: ["PI_SESSION_FILE"] },
  isSaved: exists,
  // `--extension` is left out, because its value can be a URL with a login.
  harmless: {
    words: `-p --print --verbose --offline --no-session --no-tools -nt --no-builtin-tools -nbt
    --no-extensions -ne --no-mcp --no-skills -ns --no-prompt-templates -np --no-themes
    --no-context-files -nc --approve -a --no-approve -na`,
    flags:
      `--mode --provider --model --models --thinking --session --session-id --fork --session-dir
    --agent-dir --tools -t --exclude-tools -xt --skill`,
  },
  ...parts(
    import.meta,
    "sessions",
    "headless",
    "portable",
    "descriptor",
    "models",
    "tui",
    "changes",
    "routing",
    "live",
    "inbox",
    "conversation",
    "team",
  ),
};
