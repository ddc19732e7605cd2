/** Claude Code's entry in the registry of harnesses. */
import { exists } from "../../system/files.ts";
import { type Harness, named, parts } from "../harness.ts";

/** Set in a session that runs in the background, and in all that it starts. */
const BACKGROUND = ["CLAUDE_CODE_SESSION_KIND", "CLAUDE_JOB_DIR"];

export const claude: Harness = {
  name: "claude",
  title: "Claude Code",
  npmPackage: "@anthropic-ai/claude-code",
  testedVersion: "2.1.358",
  abilities: ["viewImages"],
  streamsTokens: ["headless-turn", "headless-session"],
  isProcess: named("claude"),
  // A natively installed Claude Code is named after its version.
  daemon: {
    name: /^(claude|\d+\.\d+\.\d+$)/,
    command: / (daemon run|bg-pty-host)( |$)/,
    variables: BACKGROUND,
  },
  variables: {
    session: "CLAUDE_CODE_SESSION_ID",
    pid: "CLAUDE_PID",
    others: ["CLAUDECODE", ...BACKGROUND],
  },
  isSaved: exists,
  // The flags for tool rules are left out, because a rule can quote a command.
  harmless: {
    words: `-p --print --verbose --include-partial-messages --fork-session --bare --safe-mode
    --restricted --strict-mcp-config --disable-slash-commands --dangerously-skip-permissions
    --allow-dangerously-skip-permissions --no-session-persistence`,
    flags: `--model --fallback-model --effort --permission-mode --permission-prompt-tool -r --resume
    --session-id --input-format --output-format --add-dir --setting-sources --tools --max-turns
    --autocompact --agent --system-prompt-snapshot`,
  },
  ...parts(
    import.meta,
    "sessions",
    "headless",
    "portable",
    "descriptor",
    "context",
    "tui",
    "changes",
    "routing",
    "live",
    "inbox",
    "conversation",
    "team",
    "hooks",
    "pane",
  ),
};
