/** `hcom start`: tracks a process that hcom did not launch. */
import { type Caller, isServer, toolOf } from "../harness/caller.ts";
import { splitForeign, without } from "../harness/options.ts";
import { partOf, supports } from "../harness/registry.ts";
import { locateSession } from "../settings/read.ts";
import type { Env } from "../system/environment.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { environmentOf, idOf, platform, probe, sameProcess } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { inheritedPane } from "../terminal/open.ts";
import type { PaneAddress } from "../terminal/terminal.ts";
import { applyChange } from "./changes.ts";
import { markRunning, recordStop, reserve, updateRecord } from "./lifecycle.ts";
import { allInstances, instanceOf } from "./lookup.ts";
import type { Instance, Profile } from "./model.ts";
import { newProfile } from "./profile.ts";
import { settle } from "./sweep.ts";

/**
 * Whether this row tracks the caller. `HCOM_*` variables play no part, as a nested harness inherits
 * them.
 */
function isCaller(row: Instance, { tool, sessionId, process, ancestors }: Caller): boolean {
  if (sessionId !== undefined && row.sessionId === sessionId) return true;
  if (row.mode === "joined") {
    // A harness that can have a server holds many sessions in one process; any other holds one.
    const holdsOne = !supports(tool, "server") && toolOf(process) !== undefined;
    return sameProcess(row.process, process) &&
      (holdsOne || (sessionId === undefined && row.sessionId === null));
  }
  return sameProcess(row.process, process) ||
    (ancestors.some((info) => info.pid === process.parent && sameProcess(info, row.server)));
}

/**
 * Whether the caller is in a PID namespace that its own session made, such as the sandbox of a tool
 * call. The harness is then outside, and every process that shows ends with the call.
 */
function isSandboxed({ sessionId, process, ancestors }: Caller): boolean {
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
  if (!supports(tool, "tui")) {
    const nothing = {
      options: [],
      variables: {},
      endpoints: null,
      settings: null,
      sessionFile: null,
    };
    return { tool, directory: place.cwd, ...nothing, ...session };
  }
  // The limits on its command line must hold when hcom resumes it.
  const { grammar } = await partOf(tool, "tui");
  const words = toolOf(process) === tool ? platform.arguments(process.pid) : [];
  const options = without(grammar.once, splitForeign(grammar, words));
  // A harness can hide variables from its commands, so its own are read where they can be.
  const own = toolOf(process) === tool ? environmentOf(process.pid) : {};
  return {
    ...await newProfile(tool, { ...place, env: own.HOME ? own : env }, options),
    ...session,
    sessionFile: sessionId
      ? await locateSession(tool, sessionId, place).then(({ location }) => location, () => null)
      : null,
  };
}

/** Tracks the caller, and returns its name. Asking for a `name` always creates a new principal. */
export async function join(
  store: Store,
  caller: Caller,
  env: Env,
  name: string | undefined,
  tag: string | null,
): Promise<string> {
  const profile = await profileOf(caller, env, tag);
  const process = idOf(caller.process);
  // A server outlives its sessions and keeps a second writer out by itself, so its process is not
  // recorded as the session's writer.
  const isDaemon = isServer(caller.process);
  const sandboxed = isSandboxed(caller);
  await settle(store, name);
  return store.transaction(() => {
    const own = allInstances(store).filter((row) => isCaller(row, caller));
    if (name === undefined && own.length > 0) {
      const [{ processId, mode, sessionId }] = own;
      if (mode === "joined" && profile.sessionId && profile.sessionId !== sessionId) {
        applyChange(store, processId, {
          session: { id: profile.sessionId, location: profile.sessionFile },
        });
      }
      return own[0].name;
    }
    if (sandboxed) {
      throw refuse(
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
    // A server's variables are those of whoever started it, and may name another's pane.
    if (!isDaemon) {
      updateRecord(store, instance.principal, { process, pane: inheritedPane(env) ?? null });
    }
    return instance.name;
  });
}

/** A harness in the foreground of a pane, with the session that it has open there. */
interface Seated {
  tool: string;
  session: string;
  process: ProcessId;
  pane: PaneAddress;
  cwd: string;
}

/** The principal of the agent in a pane. One that hcom does not track yet joins, under a new name. */
export async function enrol(
  store: Store,
  { tool, session, process, pane, cwd }: Seated,
  env: Env,
): Promise<string> {
  await settle(store);
  const rows = allInstances(store);
  const tracked = rows.find((row) => sameProcess(row.process, process)) ??
    rows.find((row) => row.sessionId === session);
  const [info] = probe([process.pid]);
  const caller = { tool, sessionId: session, process: info, ancestors: [info] };
  const row = tracked ?? instanceOf(store, await join(store, caller, env, undefined, null));
  if (!row) throw refuse("lifecycle-changed", "The agent was stopped while it was being bound.");
  if (row.mode === "joined") {
    const { sessionFile: location } = await profileOf(caller, env, null);
    applyChange(store, row.processId, { session: { id: session, location }, folder: cwd });
  }
  updateRecord(store, row.principal, { pane });
  return row.principal;
}
