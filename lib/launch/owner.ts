/** Finds the agent's own process behind the shells that may exec it. */
import type { Child } from "../system/child.ts";
import { basename } from "../system/paths.ts";
import { executableOf, probe } from "../system/process.ts";
import { until } from "../system/wait.ts";
import type { Owner } from "./records.ts";

/** How long a wrapper script gets to exec the agent. */
const WRAPPER_MS = 1500;

export function isShell(executable: string): boolean {
  return /^-?((ba|da|z|k|a|fi)?sh|env|busybox)$/.test(basename(executable));
}

/** `program` is reported for a child that exits before the kernel can be asked about it. */
export async function ownerOf(child: Child, program: string): Promise<Owner | undefined> {
  if (!child.identity) return undefined;
  const settled = await until(() => {
    const executable = executableOf(child.pid);
    return !isShell(executable) && executable;
  }, { within: WRAPPER_MS, every: 5 });
  if (settled !== undefined) return { ...child.identity, executable: settled || program };
  // The script did not exec: the agent is its one child, or else the script itself.
  const children = probe().filter(({ parent, ended }) => parent === child.pid && !ended);
  const { pid, startedAt } = children.length === 1 ? children[0] : child.identity;
  return { pid, startedAt, executable: executableOf(pid) || program };
}
