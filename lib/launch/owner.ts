/** Finds the agent's own process behind the shells that may exec it. */
import { toolOf } from "../harness/caller.ts";
import type { Child } from "../system/child.ts";
import { basename } from "../system/paths.ts";
import { lineage, platform, probe } from "../system/process.ts";
import { until } from "../system/wait.ts";
import type { Owner } from "./records.ts";

/** How long a wrapper script gets to exec the agent. */
const WRAPPER_MS = 1500;

function isShell(executable: string): boolean {
  return /^-?((ba|da|z|k|a|fi)?sh|env|busybox)$/.test(basename(executable));
}

/**
 * The agent's process. `program` stands for its executable if it exits before the kernel can be
 * asked.
 */
export async function ownerOf(child: Child, program: string): Promise<Owner | undefined> {
  if (!child.identity) return undefined;
  const settled = await until(() => {
    const executable = platform.executable(child.pid);
    return !isShell(executable) && executable;
  }, { within: WRAPPER_MS, every: 2 });
  if (settled !== undefined) {
    return { pid: child.pid, startedAt: child.identity.startedAt, executable: settled || program };
  }
  // The script has not called exec: the agent is a harness below it, or else the script itself.
  const all = probe();
  const below = all.filter((info) =>
    toolOf(info) && lineage(info.parent, all).some(({ pid }) => pid === child.pid)
  );
  // A fork of the script has its name, so the kernel's executable tells them apart.
  const agent = below.find(({ pid }) => !isShell(platform.executable(pid) || "sh"));
  const { pid, startedAt } = agent ?? child.identity;
  return { pid, startedAt, executable: platform.executable(pid) || program };
}
