/** The sandbox that a settings record describes, in terms that Codex can be given again. */
import {
  asList,
  asObject,
  asText,
  isAbsent,
  isTextList,
  type JsonObject,
} from "../../system/json.ts";

/** Access by path, in the spelling of a `[permissions.NAME.filesystem]` table. */
export type Rules = Record<string, string>;

export type Sandbox =
  | { mode: "read-only" }
  | { mode: "danger-full-access" }
  | { mode: "workspace-write"; rules: Rules; network: boolean; builtIn: boolean }
  /** `profile` is the name that it had in the config. */
  | { mode: "custom"; rules: Rules; network: boolean; profile?: string }
  | { mode: "unknown" };

/** The folders that Codex keeps read-only inside every writable root. */
export const PROTECTED = /\/\.(git|agents|codex|aws)$/;

/**
 * The sandbox of a settings record. One without permissions gets the narrowest, never the config's.
 */
export function sandboxOf(settings: JsonObject, cwd: string): Sandbox {
  if (!isAbsent(settings.network)) return { mode: "unknown" };
  if (isAbsent(settings.permission_profile)) return olderSandbox(settings.sandbox_policy, cwd);
  const profile = asObject(settings.permission_profile);
  if (profile.type === "disabled") return { mode: "danger-full-access" };
  if (profile.type !== "managed") return { mode: "unknown" };
  const rules = rulesOf(asObject(profile.file_system), cwd);
  if (!rules) return { mode: "unknown" };
  const network = profile.network === "enabled";
  const { ":root": root, ...others } = rules;
  if (root === "read" && Object.keys(others).length === 0 && !network) return { mode: "read-only" };
  const name = asText(asObject(settings.active_permission_profile).id);
  const isWorkspace = (name ?? ":workspace") === ":workspace" && root === "read" &&
    rules[cwd] === "write" &&
    Object.entries(others).every(([path, access]) =>
      access === "write" || (access === "read" && PROTECTED.test(path))
    );
  return isWorkspace
    ? { mode: "workspace-write", rules, network, builtIn: name !== undefined }
    : { mode: "custom", rules, network, ...(name && { profile: name }) };
}

/** The sandbox without its writes and its network. It keeps every denial. */
export function readOnly(sandbox: Sandbox): Sandbox {
  if (sandbox.mode !== "custom") {
    return sandbox.mode === "unknown" ? sandbox : { mode: "read-only" };
  }
  const rules = Object.entries(sandbox.rules).map((
    [path, level],
  ) => [path, level === "write" ? "read" : level]);
  return { ...sandbox, rules: Object.fromEntries(rules), network: false };
}

/** Whether a session has full access and never asks for approval. */
export function runsUnattended(session: { sandbox: Sandbox; approvalPolicy: unknown }): boolean {
  return session.sandbox.mode === "danger-full-access" && session.approvalPolicy === "never";
}

/** A sandbox in one word, as `hcom list` shows it. */
export function nameOf(sandbox: Sandbox): string {
  return sandbox.mode === "custom" ? sandbox.profile ?? sandbox.mode : sandbox.mode;
}

function rulesOf(fileSystem: JsonObject, cwd: string): Rules | undefined {
  if (fileSystem.type === "unrestricted") return { ":root": "write" };
  if (fileSystem.type !== "restricted") return undefined;
  const rules: Rules = {};
  for (const { path, access } of asList(fileSystem.entries).map(asObject)) {
    const key = ruleKey(asObject(path), cwd);
    if (key === undefined || (access !== "read" && access !== "write" && access !== "deny")) {
      return undefined;
    }
    // Two rules for one path have an order of precedence that a table cannot express.
    rules[key] ??= access;
    if (rules[key] !== access) return undefined;
  }
  return rules;
}

function ruleKey({ type, path, pattern, value }: JsonObject, cwd: string): string | undefined {
  if (type !== "special") return asText(path ?? pattern)?.match(/^\/[^]*/)?.[0];
  const { kind, subpath } = asObject(value);
  if (kind === "current_working_directory") return cwd;
  if (kind === "project_roots") return typeof subpath === "string" ? `${cwd}/${subpath}` : cwd;
  return ["root", "minimal", "tmpdir", "slash_tmp"].includes(kind as string)
    ? `:${kind}`
    : undefined;
}

/**
 * Reads a record from before permission profiles, which has only a `sandbox_policy`. In the oldest
 * ones, its `type` is called `mode`.
 */
function olderSandbox(recorded: unknown, cwd: string): Sandbox {
  if (isAbsent(recorded)) return { mode: "read-only" };
  const { mode, type = mode, writable_roots: roots = [], ...policy } = asObject(recorded);
  // A policy that limited reading would come back without that limit.
  if (asObject(policy.access ?? policy.read_only_access).type === "restricted") {
    return { mode: "unknown" };
  }
  if (type === "read-only" || type === "danger-full-access") return { mode: type };
  if (type !== "workspace-write" || !isTextList(roots)) return { mode: "unknown" };
  const writable = [
    cwd,
    ...roots,
    ...(policy.exclude_slash_tmp ? [] : [":slash_tmp"]),
    ...(policy.exclude_tmpdir_env_var ? [] : [":tmpdir"]),
  ];
  const rules = { ":root": "read", ...Object.fromEntries(writable.map((path) => [path, "write"])) };
  return { mode: type, rules, network: policy.network_access === true, builtIn: false };
}
