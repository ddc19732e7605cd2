/** Gives a session's recorded permissions back to Codex, so that the config cannot widen them. */
import { asList, asObject, isAbsent, type JsonObject, sameJson } from "../../system/json.ts";
import { toml } from "../../system/text.ts";
import { badSettings } from "../saved.ts";
import { isPlainProfile } from "./permissions.ts";
import type { CodexSession } from "./rollout.ts";

/** A profile is restored under a name of ours, since the user's may have been edited since. */
const PROFILE = "baton-recorded";

export function configFlags(config: JsonObject): string[] {
  return Object.entries(config).filter(([, value]) => !isAbsent(value))
    .flatMap(([key, value]) => ["-c", `${key}=${toml(value)}`]);
}

export function modelConfig({ model, effort, provider }: CodexSession): JsonObject {
  return { model, model_reasoning_effort: effort, model_provider: provider };
}

function extraRoots(rules: Record<string, string>, cwd: string): string[] {
  return Object.keys(rules).filter((path) =>
    rules[path] === "write" && path[0] === "/" && path !== cwd
  );
}

/** The config keys that recreate the recorded sandbox. */
function sandboxConfig({ sandbox, cwd, path }: CodexSession): JsonObject {
  switch (sandbox.mode) {
    case "unknown":
      throw badSettings(
        path,
        "the sandbox is of a kind that cannot be restored without widening it",
      );
    case "custom":
      return {
        default_permissions: PROFILE,
        [`permissions.${PROFILE}`]: {
          filesystem: sandbox.rules,
          network: { enabled: sandbox.network },
        },
      };
    case "workspace-write":
      return sandbox.builtIn ? { default_permissions: ":workspace" } : {
        sandbox_mode: sandbox.mode,
        sandbox_workspace_write: {
          writable_roots: extraRoots(sandbox.rules, cwd),
          network_access: sandbox.network,
          exclude_slash_tmp: !sandbox.rules[":slash_tmp"],
          exclude_tmpdir_env_var: !sandbox.rules[":tmpdir"],
        },
      };
    default:
      return { sandbox_mode: sandbox.mode };
  }
}

export function permissionConfig(saved: CodexSession): JsonObject {
  return {
    ...sandboxConfig(saved),
    approval_policy: saved.approvalPolicy,
    approvals_reviewer: saved.reviewer,
  };
}

/**
 * Codex restores "no effort" only when no model setting is overridden, so such a session is
 * resumed without any, and the reply is the proof.
 */
export function resumeParams(saved: CodexSession): JsonObject {
  const { id, cwd, model, provider, effort, approvalPolicy, reviewer } = saved;
  const { sandbox_mode: sandbox, default_permissions: permissions, ...config } = sandboxConfig(
    saved,
  );
  return {
    threadId: id,
    cwd,
    approvalPolicy,
    approvalsReviewer: reviewer,
    ...(sandbox ? { sandbox } : { permissions }),
    ...(effort === null
      ? { config }
      : { model, modelProvider: provider, config: { ...config, model_reasoning_effort: effort } }),
    excludeTurns: true,
  };
}

/** Whether a `thread/resume` reply shows the recorded sandbox. */
export function confirmsSandbox(reply: JsonObject, { sandbox, cwd }: CodexSession): boolean {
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
      return profile === (sandbox.builtIn ? ":workspace" : undefined) &&
        asList(writableRoots).every((root) => recorded.includes(root)) &&
        sameJson(rest, {
          type: "workspaceWrite",
          networkAccess: sandbox.network,
          excludeSlashTmp: !sandbox.rules[":slash_tmp"],
          excludeTmpdirEnvVar: !sandbox.rules[":tmpdir"],
        });
    }
    default:
      return profile === PROFILE;
  }
}
