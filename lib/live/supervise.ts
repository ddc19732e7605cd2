/** Runs a reserved agent's terminal UI, and keeps its row up to date from spawn to exit. */
import { postOf, reportFile, runFolder } from "../agent/folders.ts";
import {
  advance,
  markRunning,
  recordStop,
  rollBack,
  takeBack,
  updateRecord,
  withdraw,
} from "../agent/lifecycle.ts";
import { otherAgents } from "../agent/liveness.ts";
import { instanceByProcess } from "../agent/lookup.ts";
import type { Instance } from "../agent/model.ts";
import { INHERITED_SESSION } from "../harness/caller.ts";
import { DAEMONS } from "../harness/registry.ts";
import { writePrivate } from "../launch/files.ts";
import type { Foreground } from "../launch/foreground.ts";
import type { Launch } from "../launch/prepare.ts";
import { PrivateServer } from "../launch/server.ts";
import { type Env, withChanges } from "../system/environment.ts";
import { openFifo } from "../system/fifo.ts";
import { remove } from "../system/files.ts";
import type { JsonObject } from "../system/json.ts";
import { load } from "../system/lazy.ts";
import { remainsOf, survivorsOf } from "../system/owned.ts";
import { dirname } from "../system/paths.ts";
import type { ProcessId } from "../system/platform/platform.ts";
import { attempt, idOf } from "../system/process.ts";
import { Refusal } from "../system/refusal.ts";
import type { Store } from "../system/store.ts";
import { encode } from "../system/text.ts";
import type { Watcher } from "./watcher.ts";

/** How a UI ended: its exit code, and the processes that it left running. */
export interface Departure {
  code: number | null;
  survivors: ProcessId[];
}

/** The environment with the agent's own identity in place of any that was inherited. */
export function agentEnvironment(
  env: Env,
  store: Store,
  { name, principal, processId }: Instance,
): Env {
  return withChanges(env, {
    ...INHERITED_SESSION,
    BATON_HOME: store.folder,
    HCOM_INSTANCE_NAME: name,
    HCOM_PRINCIPAL_ID: principal,
    HCOM_PROCESS_ID: processId,
  });
}

/** Returns once the UI has exited and its stop is recorded. `facts` go into the `started` event. */
export async function supervise(
  store: Store,
  instance: Instance,
  launch: Launch,
  foreground: Foreground,
  facts: JsonObject,
): Promise<Departure> {
  const { processId } = instance;
  const folder = runFolder(store, processId);
  const startedAt = Date.now();
  const others = (): ProcessId[] => otherAgents(store, processId);
  let server: PrivateServer | undefined;
  let watcher: Watcher | undefined;
  let bell: Deno.FsFile | undefined;
  let spawning = false;
  let code: number | null = null;
  let wasInterrupted = false;
  let neverStarted = false;
  try {
    const post = postOf(store, instance);
    const folders = [dirname(reportFile(store, processId)), dirname(post.parcel), post.receipts];
    for (const path of folders) Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
    writePrivate(launch.files);
    bell = launch.needsBell ? openFifo(post.bell) : undefined;
    server = launch.server && new PrivateServer(launch.invocation, launch.server, processId);
    const invocation = await server?.ready(launch.invocation) ?? launch.invocation;
    advance(store, instance, { state: "spawning", server: server?.keeper.identity ?? null });
    spawning = true;
    ({ code, wasInterrupted } = await foreground.run(
      invocation,
      launch.invocation.program,
      async (owner) => {
        server?.release();
        // Loaded only now, so that the harness starts meanwhile.
        const Loaded = await load<typeof Watcher>(import.meta.resolve("./watcher.ts"), "Watcher");
        markRunning(store, instance, idOf(owner), facts);
        const { env, cwd } = launch.invocation;
        const subject = {
          ...launch.start,
          place: { env, cwd },
          pid: owner.pid,
          serverParent: server?.keeper.pid,
          startedAt,
          ring: (): void => void bell?.writeSync(encode("\n")),
        };

        watcher = new Loaded(store, instance, launch.harness, subject);
      },
      { owner: processId, others },
    ));
  } catch (error) {
    neverStarted = !spawning || (error instanceof Refusal && error.reason === "spawn-rejected");
    throw error;
  } finally {
    bell?.close();
    bell = undefined;
    await watcher?.end();
    await server?.end();
    // A second Ctrl-C can end a harness that the first had begun to close.
    const hasQuit = (code === 0 || wasInterrupted) && !watcher?.wasSignalled;
    const row = instanceByProcess(store, processId);
    // A code of 128 or more stands for a signal.
    const hasFailed = code !== null && code > 0 && code < 128;
    const wasTurnedDown = hasFailed && row &&
      (!row.isReady || (instance.origin === "launched" && row.sessionId === null));
    if (wasTurnedDown && !foreground.wasSignalled) takeBack(store, instance);
    if (hasQuit && !foreground.wasSignalled) {
      updateRecord(store, instance.principal, { shouldRun: 0 });
    }
    if (neverStarted) {
      rollBack(store, instance);
    } else {
      const isWithdrawn = code ? withdraw(store, instance, code) : false;
      if (!isWithdrawn) recordStop(store, processId, "exited", { exit_code: code });
    }
    remove(folder);
  }
  const remains = attempt(() => remainsOf({ owners: [processId], others, daemons: DAEMONS }));
  return { code, survivors: remains ? survivorsOf(remains) : [] };
}
