/** Which thread an app-server is to open, and what its reply must show. Pure. */
import { asObject, type JsonObject } from "../../system/json.ts";
import {
  confirmsSandbox,
  extraRoots,
  type Grant,
  resumeParams,
  workspacePolicy,
} from "./overrides.ts";
import type { CodexSession } from "./rollout.ts";

export interface Opening {
  /**
   * The parameters of `thread/resume` if they have a `threadId`, and otherwise of `thread/start`.
   */
  params: JsonObject;
  cwd: string;
  /** By name, each setting as the reply has it and as it is wanted. */
  compared(reply: JsonObject): Record<string, [unknown, unknown]>;
  /** Settings to give the thread when the run ends, if they differ from those that it ran with. */
  leftWith?: JsonObject;
}

export function comparedSandbox(reply: JsonObject, grant: Grant, cwd: string): [unknown, unknown] {
  const { mode } = grant.sandbox;
  return [
    confirmsSandbox(reply, grant, cwd) ? mode : [reply.sandbox, reply.activePermissionProfile],
    mode,
  ];
}

/** Resumes a thread with all of its saved settings. `base` is further config for it. */
export function exactOpening(saved: CodexSession, grant: Grant, base: JsonObject = {}): Opening {
  return {
    params: resumeParams(saved, grant, base),
    cwd: saved.cwd,
    compared: (reply) => ({
      thread: [asObject(reply.thread).id, saved.id],
      folder: [reply.cwd, saved.cwd],
      model: [reply.model, saved.model],
      // An old rollout names no provider, and gets the config's.
      ...(saved.provider !== null && { provider: [reply.modelProvider, saved.provider] }),
      effort: [reply.reasoningEffort ?? null, saved.effort],
      "approval policy": [reply.approvalPolicy, saved.approvalPolicy],
      reviewer: [reply.approvalsReviewer, saved.reviewer],
      sandbox: comparedSandbox(reply, grant, saved.cwd),
    }),
  };
}

/** A grant as `thread/settings/update` takes it. */
export function sandboxUpdate({ sandbox, config }: Grant, cwd: string): JsonObject {
  if (config.default_permissions) return { permissions: config.default_permissions };
  if (sandbox.mode !== "workspace-write") return { sandboxPolicy: { type: "readOnly" } };
  return {
    sandboxPolicy: { ...workspacePolicy(sandbox), writableRoots: extraRoots(sandbox.rules, cwd) },
  };
}
