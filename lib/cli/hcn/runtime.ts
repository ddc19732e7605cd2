/** The executable that a planned command would start. */
import { harnessNamed } from "../../harness/registry.ts";
import { versionOf } from "../../harness/short_command.ts";
import type { Invocation } from "../../system/child.ts";
import { which } from "../../system/executable.ts";

export interface Runtime {
  executable: { path: string | null; version: string | null };
  resume: { status: "supported" | "unknown"; reason: string | null };
  verifiedAgainst: string | undefined;
}

export async function runtimeOf({ program, env, cwd }: Invocation): Promise<Runtime> {
  const path = which(program, env, cwd) ?? null;
  const version = path && await versionOf(path, env, cwd);
  const reason = path ? `${path} did not print its version.` : `There is no ${program} on PATH.`;
  return {
    executable: { path, version },
    resume: version ? { status: "supported", reason: null } : { status: "unknown", reason },
    verifiedAgainst: harnessNamed(program)?.testedVersion,
  };
}
