/**
 * Spells a session's settings as Codex's flags and parameters, and checks its reply for them. Pure.
 */
import { asList, asObject, isAbsent, type JsonObject, sameJson } from "../../system/json.ts";
import { toml } from "./inline_toml.ts";
import { isPlainProfile } from "./permissions.ts";
import type { CodexSession } from "./rollout.ts";
import type { Rules, Sandbox } from "./sandbox.ts";

/** A sandbox, and what Codex must be told to have exactly that one. */
export interface Grant {
  sandbox: Sandbox;
  config: JsonObject;
  /** Writable folders that only `--add-dir` can name. A resumed thread gets them back by itself. */
  addedFolders: string[];
}

export function configFlags(config: JsonObject): string[] {
  return Object.entries(config).filter(([, value]) => !isAbsent(value))
    .flatMap(([key, value]) => ["-c", `${key}=${toml(value)}`]);
}

/**
 * The config that names a session's model, effort and provider. Codex's UI keeps the effort that it
 * resumed with when the person leaves plan mode, so a session in plan mode gets the person's own
 * effort. Plan mode's effort comes back when they next enter it.
 */
export function modelConfig({ model, effort, provider, planning }: CodexSession): JsonObject {
  return {
    model,
    model_reasoning_effort: planning ? planning.ownEffort : effort,
    model_provider: provider,
  };
}

/** The writable folders other than the working one. */
export function extraRoots(rules: Rules, cwd: string): string[] {
  return Object.keys(rules).filter((path) =>
    rules[path] === "write" && path[0] === "/" && path !== cwd
  );
}

/**
 * The flags that give a session's permissions to its thread, and to those that follow a `/clear`.
 */
export function permissionFlags(saved: CodexSession, { config, addedFolders }: Grant): string[] {
  return [
    ...configFlags({
      ...config,
      approval_policy: saved.approvalPolicy,
      approvals_reviewer: saved.reviewer,
    }),
    ...addedFolders.map((folder) => `--add-dir=${folder}`),
  ];
}

/**
 * The parameters of `thread/resume`. Codex restores "no effort" only when no model setting is
 * overridden, so an unchanged session with no effort is resumed without any, and the reply shows
 * whether they came back. `base` is config that the grant outranks.
 */
export function resumeParams(saved: CodexSession, grant: Grant, base: JsonObject): JsonObject {
  const { id, cwd, model, provider, effort, approvalPolicy, reviewer } = saved;
  const { sandbox_mode: sandbox, default_permissions: permissions, ...tables } = grant.config;
  const config = { ...base, ...tables };
  const namesModel = effort !== null || saved.isChanged;
  return {
    threadId: id,
    cwd,
    approvalPolicy,
    approvalsReviewer: reviewer,
    ...(sandbox ? { sandbox } : { permissions }),
    ...(namesModel && { model, modelProvider: provider }),
    config: effort === null ? config : { ...config, model_reasoning_effort: effort },
    excludeTurns: true,
  };
}

/** A `workspace-write` sandbox as the app-server spells it, without its writable roots. */
export function workspacePolicy(
  { rules, network }: Extract<Sandbox, { mode: "workspace-write" }>,
): JsonObject {
  return {
    type: "workspaceWrite",
    networkAccess: network,
    excludeSlashTmp: !rules[":slash_tmp"],
    excludeTmpdirEnvVar: !rules[":tmpdir"],
  };
}

/** Whether a `thread/resume` reply shows the granted sandbox. */
export function confirmsSandbox(
  reply: JsonObject,
  { sandbox, config }: Grant,
  cwd: string,
): boolean {
  const profile = asObject(reply.activePermissionProfile).id;
  switch (sandbox.mode) {
    case "read-only":
      return sameJson(reply.sandbox, { type: "readOnly", networkAccess: false }) &&
        isPlainProfile(reply.activePermissionProfile);
    case "danger-full-access":
      return sameJson(reply.sandbox, { type: "dangerFullAccess" });
    case "workspace-write": {
      const { writableRoots, ...rest } = asObject(reply.sandbox);
      const recorded: unknown[] = [cwd, ...extraRoots(sandbox.rules, cwd)];
      return profile === config.default_permissions &&
        asList(writableRoots).every((root) => recorded.includes(root)) &&
        sameJson(rest, workspacePolicy(sandbox));
    }
    default:
      return profile === config.default_permissions;
  }
}
