/** What a reset needs from the app-server that holds a thread. */
import type { JsonObject } from "../../system/json.ts";
import { platform } from "../../system/process.ts";
import { refuse } from "../../system/refusal.ts";
import type { RpcClient } from "../../system/rpc_client.ts";
import type { ActivityState } from "../live.ts";
import { optionValue, splitForeign } from "../options.ts";
import type {
  GoalKeeper,
  LaunchedRequest,
  Receipt,
  Servers,
  SessionServer,
  Transfer,
} from "../server.ts";
import type { Place } from "../session.ts";
import { assertProved } from "./check.ts";
import { isUnattended, readConfig } from "./config.ts";
import { GoalTransfer, prepare, refreshed } from "./goal_transfer.ts";
import { GRAMMAR } from "./grammar.ts";
import { assertClearKeeps } from "./new_thread.ts";
import { runsUnattended } from "./sandbox.ts";
import { sessions } from "./sessions.ts";
import { installedBinary, sideServer } from "./side_server.ts";
import { connect, discover } from "./socket.ts";
import { type RunningTurn, Threads } from "./threads.ts";

function restricted(): Error {
  return refuse(
    "permissions_restricted",
    "A Codex reset needs a thread that is loaded on its server, in the bound folder, with approval " +
      "policy never and full access. No permission was changed.",
  );
}

/** A connection that can move a goal, and that closes its client when it is disposed of. */
class GoalConnection extends Threads implements GoalKeeper {
  transfer(receipt: Receipt, journal: (receipt: Receipt) => void): Transfer {
    return new GoalTransfer(this, receipt, journal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client[Symbol.asyncDispose]();
  }
}

export class CodexServer extends GoalConnection implements SessionServer {
  async activity(thread: string): Promise<ActivityState> {
    return (await this.read(thread)).state === "active" ? "working" : "idle";
  }

  async hasStarted(thread: string): Promise<boolean> {
    return Boolean((await this.read(thread)).preview);
  }

  /**
   * Codex also loads ephemeral threads to write titles, and threads of other folders. Neither
   * counts.
   */
  async hasFreshSession(before: readonly unknown[], folder: string): Promise<boolean> {
    for (const id of (await this.loaded()).filter((thread) => !before.includes(thread))) {
      const { ephemeral, cwd, state, preview } = await this.read(String(id)).catch(() =>
        ({}) as JsonObject
      );
      if (ephemeral === false && cwd === folder && state === "idle" && !preview) return true;
    }
    return false;
  }

  async isNewSince(thread: string, time: number): Promise<boolean> {
    const { createdAt, forkedFromId } = await this.read(thread);
    return Number(createdAt) >= Math.floor(time / 1000) && !forkedFromId;
  }

  async assertUnattended(thread: string, cwd: string): Promise<void> {
    if (!(await this.loaded()).includes(thread) || !await this.isUnattended(thread, cwd)) {
      throw restricted();
    }
  }

  async assertGoalUnchanged(receipt: Receipt): Promise<void> {
    refreshed(receipt, await this.goal(receipt.source_thread));
  }
}

/**
 * Moves the goal of a UI that has no server, through a separate app-server. That works because the
 * UI reads its thread's goal from the shared store at the end of each turn.
 */
class SideGoals extends GoalConnection {
  #isWorking: () => boolean;

  constructor(client: RpcClient, isWorking: () => boolean) {
    super(client);
    this.#isWorking = isWorking;
  }

  /** A separate server cannot interrupt the UI's turn, so no turn is reported as automatic. */
  override runningTurn(): Promise<RunningTurn | undefined> {
    return Promise.resolve(this.#isWorking() ? { id: undefined, automatic: false } : undefined);
  }
}

async function prepareLaunched(request: LaunchedRequest): Promise<Receipt | null> {
  const { pid, session, place, checks, earlier, needsFullAccess } = request;
  const saved = await sessions.read(sessions.find(session, place), { provider: true });
  const isFree = runsUnattended(saved);
  if (needsFullAccess && !isFree) throw restricted();
  assertClearKeeps(saved, pid, place, request);
  await using goals = new SideGoals(await sideServer(place), () => false);
  const goal = await goals.goal(session);
  // A goal that is complete has nothing left to carry.
  if (goal === null || (goal.status === "complete" && !needsFullAccess)) return null;
  if (!isFree) {
    throw refuse(
      "permissions_restricted",
      "A goal is moved only for a Codex with full access and policy never. Its context is intact. Clear the goal with /goal clear, then reset.",
    );
  }
  await assertProved(installedBinary(place), "goals", checks);
  return prepare(null, session, goal, earlier);
}

/**
 * Whether `/clear` would open a restricted thread. A UI that resumed or forked over `--remote`
 * takes no permission flag, so its new threads get the config's permissions.
 */
function clearRestricts([, verb, ...rest]: readonly string[], place: Place): boolean {
  if (!["resume", "fork"].includes(verb) || !optionValue(rest, "--remote")) return false;
  return !isUnattended(readConfig(place, splitForeign(GRAMMAR, rest)));
}

export const server: Servers = {
  launchCommand: "hcom codex --yolo",
  isAlone: (pid) => platform.words(pid).includes("--no-daemon"),
  prepareLaunched,
  goalKeeper: async (place, isWorking) => new SideGoals(await sideServer(place), isWorking),
  connect: async (address) => new CodexServer(await connect(address)),
  // `bypassPermissions` only means policy `never`. The sandbox is checked on the server.
  neverAsks: (payload) => payload.permission_mode === "bypassPermissions",

  async prepare(request) {
    const { pid, session, place, user, earlier, serverPid, checks } = request;
    const words = platform.arguments(pid);
    const address = await discover(pid, place, user);
    const program = platform.executable(serverPid);
    await assertProved(program, "threads", checks);
    await using threads = new CodexServer(await connect(address));
    await threads.assertUnattended(session, place.cwd);
    if (clearRestricts(words, place)) {
      throw refuse(
        "reset_cannot_finish",
        "This Codex was resumed on a private server, so /clear would give the new thread the config's " +
          "permissions, which are not policy never with full access. Launch the foreman afresh, or set them in the config.",
      );
    }
    const goal = await threads.goal(session);
    if (goal) await assertProved(program, "goals", checks);
    return prepare(address, session, goal, earlier);
  },
};
