/** Sessions that the real harnesses write, and the ways that tests get at them. */
import assert from "node:assert/strict";
import { configureCodex } from "./homes.ts";
import type { Lab } from "./lab.ts";

export const FIRST_PROMPT = "the earlier conversation";

/** A config that differs from every saved session in each setting, and is wider. */
export function changeCodexConfig(lab: Lab) {
  const settings = {
    model: "other-model",
    model_provider: "second",
    model_reasoning_effort: "low",
    sandbox_mode: "danger-full-access",
    approval_policy: "never",
  };
  configureCodex(
    lab,
    settings,
    `[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = ["${lab.root}/outside"]`,
  );
}

export async function codexSession(
  lab: Lab,
  args = ["-s", "read-only", "-c", 'model_reasoning_effort="high"'],
) {
  return (await lab.ok([
    "codex",
    "exec",
    "--json",
    "--skip-git-repo-check",
    ...args,
    "--",
    FIRST_PROMPT,
  ])).json.thread_id;
}

export async function piSession(
  lab: Lab,
  args = ["--provider", "first", "--model", "beta", "--thinking", "high"],
) {
  return (await lab.ok(["pi", "--mode", "json", ...args, "--", FIRST_PROMPT])).json.id;
}

export async function claudeSession(
  lab: Lab,
  args = ["--model", "claude-sonnet-4-6", "--effort", "low"],
) {
  return (await lab.ok(["claude", "-p", "--output-format", "json", ...args, "--", FIRST_PROMPT]))
    .json.session_id;
}

export async function openCodeSession(lab: Lab, args = ["-m", "first/beta", "--variant", "high"]) {
  return (await lab.ok(["opencode", "run", "--format", "json", ...args], { stdin: FIRST_PROMPT }))
    .json.sessionID;
}

export const SESSIONS = {
  opencode: openCodeSession,
  codex: codexSession,
  pi: piSession,
  claude: claudeSession,
};

/** The model and effort with which those sessions reach the scripted model. */
export const SAVED = {
  codex: { provider: "first", model: "first-model", effort: "high" },
  pi: { provider: "first", model: "beta", effort: "15360 tokens" },
  opencode: { provider: "first", model: "beta", effort: "high" },
  claude: { provider: "claude", model: "claude-sonnet-4-6", effort: "low" },
};

export const settingsOf = ({ provider, model, effort }) => ({ provider, model, effort });

/** Text that shows once a harness's UI takes input. */
export const READY = {
  codex: /for shortcuts/,
  claude: /❯[^\n]*\n─+\n.*(mode|shortcuts|edits on|ask on)/,
  pi: /\(auto\)/,
  opencode: /ctrl\+p commands/,
  grok: /│ ❯/,
};

export async function sessionFile(lab: Lab, id: string) {
  return (await lab.ok(["find", lab.home, "-name", `*${id}*.jsonl*`])).stdout.trim().split("\n")
    .sort().at(-1)!;
}

export async function inspect(lab: Lab, harness: string, id: string, options = {}) {
  return (await lab.run([
    "hcn",
    "inspect",
    harness,
    "--native-settings",
    "--resume",
    id,
    "--cwd",
    lab.cwd,
  ], options)).json;
}

/** The start of a fingerprinted `hcn run`. */
export async function verifiedRun(lab: Lab, harness: string, id: string) {
  const resume = ["hcn", "run", harness, "--json", "--resume", id];
  // Only a session that is a file has a fingerprint.
  if (harness === "opencode") return [...resume, "--saved-settings"];
  const { fingerprint, detail } = await inspect(lab, harness, id);
  assert(fingerprint, detail);
  return [...resume, "--cwd", lab.cwd, "--native-settings-fingerprint", fingerprint];
}

/** A minimal client of a real `codex app-server`. */
export async function appServer(lab: Lab) {
  const server = lab.spawn(["codex", "app-server"]);
  let sent = 0;
  const call = async (method: string, params = {}) => {
    const id = ++sent;
    server.send({ id, method, params });
    const { result, error } = await server.events.find((message) =>
      message.id === id && !message.method
    );
    assert(result, `${method}: ${error?.message}`);
    return result;
  };
  await call("initialize", {
    clientInfo: { name: "lab", version: "1" },
    capabilities: { experimentalApi: true },
  });
  return { call, server, close: () => server.closeStdin().then(() => server.done) };
}
