/** Which harness, and which of its sessions, a command is running under. */
import type { Env } from "../system/environment.ts";
import { isSessionId } from "../system/ids.ts";
import type { ProcessInfo } from "../system/platform/platform.ts";
import { lineage, platform } from "../system/process.ts";
import { HARNESSES, type HarnessName, harnessNamed } from "./registry.ts";

export interface Caller {
  /** A harness's name, or `shell`. */
  tool: HarnessName;
  sessionId: string | undefined;
  /** The harness's process or, without one, the parent. */
  process: ProcessInfo;
  /** The parent and its ancestors, nearest first. */
  ancestors: ProcessInfo[];
}

/**
 * Changes to the environment that unset the variables by which a new agent could be mistaken for
 * the one that launched it.
 */
export const INHERITED_SESSION: Env = Object.fromEntries(
  HARNESSES.flatMap((
    { variables },
  ) => [variables.session, variables.pid ?? [], variables.others ?? []])
    .flat()
    .map((name) => [name, ""]),
);

/** The harness that a process is, by its name. */
export function toolOf({ name }: Pick<ProcessInfo, "name">): HarnessName | undefined {
  return HARNESSES.find(({ isProcess }) => isProcess(name))?.name;
}

/** Whether a process is a harness's server, which holds sessions for others. */
export function isServer(process: ProcessInfo): boolean {
  return harnessNamed(toolOf(process))?.isServer?.(platform.words(process.pid)) ?? false;
}

/**
 * Finds the harness that runs this command. A nested harness inherits its parent's variables, so
 * the nearest harness among the ancestors decides. The variables decide only if there is none.
 */
export function findCaller(env: Env): Caller {
  const ancestors = lineage(Deno.ppid);
  const harnessOf = (info: ProcessInfo): HarnessName | undefined =>
    toolOf(info) ??
      HARNESSES.find(({ variables: { pid } }) => pid && env[pid] === String(info.pid))?.name;
  const nearest = ancestors.find(harnessOf);
  const harness = nearest
    ? harnessNamed(harnessOf(nearest))
    : HARNESSES.find(({ variables }) => env[variables.session]);
  const sessionId = harness && env[harness.variables.session];

  return {
    tool: harness?.name ?? "shell",
    sessionId: isSessionId(sessionId) ? sessionId : undefined,
    ancestors,
    // This is a getter so that a command with no parent, as in a container, fails only if it asks.
    get process(): ProcessInfo {
      if (ancestors.length === 0) {
        throw new Error("the parent of this command cannot be identified");
      }
      return nearest ?? ancestors[0];
    },
  };
}
