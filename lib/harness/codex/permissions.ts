/** The narrow reading of a settings record that `hcn inspect` reports as `permissions`. */
import { asObject, isAbsent, type JsonObject, sameJson } from "../../system/json.ts";
import type { Permissions, Reviewer } from "../saved.ts";

const READ_ONLY_PROFILE: JsonObject = {
  type: "managed",
  network: "restricted",
  file_system: {
    type: "restricted",
    entries: [{ access: "read", path: { type: "special", value: { kind: "root" } } }],
  },
};

/** Whether the active permission profile is absent, or is Codex's own `:read-only`. */
export function isPlainProfile(active: unknown): boolean {
  return isAbsent(active) ||
    sameJson({ extends: null, ...asObject(active) }, { id: ":read-only", extends: null });
}

export function reviewerOf(native: unknown): Reviewer {
  if (native === "user") return "user";
  return native === "auto_review" || native === "guardian_subagent" ? "automatic" : "unknown";
}

export function permissionsOf(
  settings: JsonObject,
  isTurn: boolean,
  reviewer?: Reviewer,
): Permissions {
  const { approval_policy: policy, permission_profile: profile, sandbox_policy: sandbox } =
    settings;
  if (policy === undefined || profile === undefined || (isTurn && sandbox === undefined)) {
    return { status: "unavailable", reason: "permissions-unrecorded" };
  }
  if (policy !== "on-request" && policy !== "never") {
    return { status: "unavailable", reason: "approval-policy-unsupported" };
  }
  const readOnly = sameJson(profile, READ_ONLY_PROFILE) &&
    isPlainProfile(settings.active_permission_profile) &&
    isAbsent(settings.network) && isAbsent(settings.file_system_sandbox_policy) &&
    (isTurn ? sameJson(sandbox, { type: "read-only" }) : sandbox === undefined);
  if (!readOnly) return { status: "unavailable", reason: "permission-profile-unsupported" };
  return {
    status: "recorded",
    approvalPolicy: policy,
    filesystem: "read-only",
    network: "restricted",
    ...(reviewer && { approvalsReviewer: reviewer }),
  };
}
