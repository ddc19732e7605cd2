import { exists } from "../../system/files.ts";
import { type Harness, named, parts } from "../harness.ts";

export const opencode: Harness = {
  name: "opencode",
  title: "OpenCode",
  npmPackage: "opencode-ai",
  testedVersion: "1.19.5",
  abilities: ["chooseProvider", "viewImages"],
  streamsTokens: ["headless-turn", "headless-session"],
  isProcess: named("\\.?opencode"),
  variables: { session: "OPENCODE_SESSION_ID", pid: "OPENCODE_PID" },
  // A session's location is the database, and it has none before its first prompt.
  isSaved: exists,
  harmless: {
    words: "acp --auto --fork --no-mdns",
    flags: "--hostname --cwd --session -m --model --agent",
  },
  ...parts(
    import.meta,
    "sessions",
    "headless",
    "portable",
    "descriptor",
    "tui",
    "changes",
    "routing",
    "live",
    "inbox",
    "conversation",
    "team",
  ),
};
