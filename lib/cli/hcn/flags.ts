/** The flags that `hcn run`, `hcn session` and their previews share. */
import { titlesWith } from "../../harness/registry.ts";
import type { Flag } from "../../system/args.ts";
import { PORTABLE_FLAGS } from "./portable_flags.ts";

export const ENV: Flag = {
  value: "NAME=VALUE",
  help: "Set a variable for the harness; NAME= removes it. Repeatable",
};

export const ACCEPT_ENDPOINT: Flag = {
  help: "Resume even if the history would go to another endpoint",
};

export const RUN_FLAGS: Record<string, Flag> = {
  prompt: { value: "TEXT", help: "The prompt; it may start with a hyphen" },
  "prompt-file": { value: "PATH", help: "Read the prompt from a UTF-8 file, or from stdin with -" },
  resume: { value: "ID", help: "The session, which must exist" },
  "session-id": { value: "ID", help: "Another name for --resume" },
  "resume-last": { help: "The newest session of the folder" },
  cwd: { value: "DIR", help: "The working folder" },
  "native-settings-fingerprint": {
    value: "HASH",
    help: "Run with exactly the inspected settings, or not at all",
  },
  "saved-settings": { help: "Restore the session's recorded settings and permissions" },
  access: {
    value: "LEVEL",
    help: "read, or write in the folder, whatever the session or a config says",
    choices: ["read", "write"],
  },
  sandbox: {
    value: "MODE",
    help: `The sandbox of ${titlesWith("sandbox")}, in place of --access`,
    choices: ["read-only", "workspace-write", "danger-full-access"],
  },
  "accept-endpoint": ACCEPT_ENDPOINT,
  model: { value: "MODEL", help: "The model" },
  effort: { value: "LEVEL", help: "The reasoning effort" },
  provider: { value: "NAME", help: `The provider, for ${titlesWith("chooseProvider")}` },
  env: ENV,
  timeout: { value: "SECONDS", help: "End the response after this long" },
  "inactivity-timeout": {
    value: "SECONDS",
    help: "End it after this much silence (900 with approvals, else none)",
  },
  questions: {
    value: "MODE",
    help: "Tell the model to ask when it is unsure, or to assume (default: none)",
    choices: ["none", "ask", "assume"],
  },
  ...PORTABLE_FLAGS,
  json: { help: "Write JSON" },
};
