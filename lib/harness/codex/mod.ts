/** Codex's entry in the registry: how to recognise its processes, and which parts it has. */
import { exists } from "../../system/files.ts";
import { type Harness, named, parts } from "../harness.ts";

/** The config keys whose values are never secrets. */
const KEYS = `model model_reasoning_effort model_provider sandbox_mode approval_policy
  approvals_reviewer default_permissions sandbox_workspace_write(\\.\\w+)?
    model_context_window features\\.\\w+`;

export const codex: Harness = {
  name: "codex",
  title: "Codex",
  npmPackage: "@openai/codex",
  testedVersion: "0.177.4",
  abilities: ["inspect", "relayApprovals", "sandbox", "viewImages"],
  streamsTokens: ["headless-session"],
  isProcess: named("codex"),
  isServer: (argv) => argv.includes("app-server"),
  daemon: {
    name: /^codex/,
    command: / app-server (daemon pid-update-loop|.*--managed-daemon)( |$)/,
    variables: [],
  },
  variables: { session: "CODEX_THREAD_ID" },
  isSaved: (path) => exists(path) || exists(`${path}.zst`),
  harmless: {
    words: `exec resume fork app-server - --json --skip-git-repo-check --listen stdio:// --no-daemon
    --oss --search --ephemeral --strict-config --approve-for-me --yolo
    --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust`,
    flags: `-m --model -s --sandbox -a --ask-for-approval -p --profile -C --cd --add-dir --enable
    --disable --local-provider`,
    settings: { flags: "-c --config", keys: new RegExp(`^(${KEYS.split(/\s+/).join("|")})$`) },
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
    "hooks",
    "pane",
    "server",
  ),
};
