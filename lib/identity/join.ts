/** `hcom start`: tracks a process that hcom did not launch. */
import { type Caller, findCaller, toolOf } from "../harness/caller.ts";
import { splitForeign, without } from "../harness/options.ts";
import { HARNESSES, isHarness } from "../harness/registry.ts";
import { locateSession } from "../settings/read.ts";
import type { Env } from "../system/environment.ts";
import { commandLine, environmentOf, idOf, sameProcess } from "../system/process.ts";
import { Refusal } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { markRunning, noteSession, recordStop, reserve } from "./lifecycle.ts";
import { settle, type SightReason } from "./liveness.ts";
import { allInstances } from "./lookup.ts";
import { type Instance, type Profile, refuse } from "./model.ts";
import { newProfile } from "./target.ts";

/** Inherited `HCOM_*` variables play no part: a nested harness has them too. */
function isCaller(row: Instance, { tool, sessionId, process, ancestors }: Caller): boolean {
  if (sessionId !== undefined && row.sessionId === sessionId) return true;
  if (row.mode === "joined") {
    // One Codex process can hold many threads; any other harness holds one session at a time.
    const holdsOne = tool !== "codex" && toolOf(process) !== undefined;
    return sameProcess(row.process, process) &&
      (holdsOne || (sessionId === undefined && row.sessionId === null));
  }
  return sameProcess(row.process, process) ||
    (tool === "codex" &&
      ancestors.some((info) => info.pid === process.parent && sameProcess(info, row.server)));
}

/**
 * Whether the caller is in a PID namespace that its own session made, such as the sandbox of a tool
 * call. The harness is then outside, and every process that shows ends with the call.
 */
function isCutOff({ sessionId, process, ancestors }: Caller): boolean {
  const outermost = ancestors.at(-1);
  return sessionId !== undefined && !toolOf(process) && outermost?.pid === 1 &&
    Object.values(environmentOf(1)).includes(sessionId);
}

async function profileOf(
  { tool, sessionId, process }: Caller,
  env: Env,
  tag: string | null,
): Promise<Profile> {
  const place = { env, cwd: Deno.cwd(), everywhere: true };
  const session = { tag, sessionId: sessionId ?? null };
  if (!isHarness(tool)) {
    const nothing = {
      options: [],
      variables: {},
      endpoints: null,
      reported: null,
      sessionFile: null,
    };
    return { tool, directory: place.cwd, ...nothing, ...session };
  }
  // The limits on its command line must hold when hcom resumes it.
  const { grammar } = await HARNESSES[tool].tui();
  const words = toolOf(process) === tool ? commandLine(process.pid) : [];
  const options = without(grammar.once, splitForeign(grammar, words));
  // A harness can hide variables from its commands, so its own are read where they can be.
  const own = toolOf(process) === tool ? environmentOf(process.pid) : {};
  return {
    ...await newProfile(tool, { ...place, env: own.HOME ? own : env }, options),
    ...session,
    sessionFile: sessionId ? await locateSession(tool, sessionId, place).catch(() => null) : null,
  };
}

/** Returns the caller's name. With `name`, this is a reclaim, which always mints a new principal. */
export async function join(
  store: Store,
  env: Env,
  name: string | undefined,
  tag: string | null,
): Promise<string> {
  const caller = findCaller(env);
  const profile = await profileOf(caller, env, tag);
  const process = idOf(caller.process);
  // Codex's daemon outlives its threads, and has a writer lock of its own.
  const isDaemon = caller.tool === "codex" && commandLine(process.pid).includes("app-server");
  const cutOff = isCutOff(caller);
  await settle(store, name);
  return store.transaction(() => {
    const own = allInstances(store).filter((row) => isCaller(row, caller));
    if (name === undefined && own.length > 0) {
      const [{ processId, mode, sessionId }] = own;
      if (mode === "joined" && profile.sessionId && profile.sessionId !== sessionId) {
        noteSession(store, processId, profile.sessionId, profile.sessionFile);
      }
      return own[0].name;
    }
    if (cutOff) {
      throw new Refusal<SightReason>(
        "process-unseen",
        "The harness cannot be seen from inside its sandbox, so it cannot be tracked. Run this outside the sandbox.",
      );
    }
    for (const row of own) {
      if (row.mode !== "joined") {
        throw refuse(
          "name-in-use",
          `hcom launched this agent as ${row.name}, and it keeps that name until it stops.`,
        );
      }
      if (row.name === name || row.sessionId !== null) {
        recordStop(store, row.processId, "reclaimed");
      }
    }
    const instance = reserve(store, {
      name,
      origin: "joined",
      mode: "joined",
      profile,
      launcher: null,
    });
    markRunning(store, instance, process);
    if (!isDaemon) {
      store.run("UPDATE principals SET process = ? WHERE id = ?", process, instance.principal);
    }
    return instance.name;
  });
}
