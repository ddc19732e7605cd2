/** What a reset needs from the app-server that holds a thread. */
import type { JsonObject } from "../../system/json.ts";
import { commandLine } from "../../system/process.ts";
import { refuse } from "../../system/refusal.ts";
import type { ActivityState } from "../live.ts";
import { optionValue, splitForeign } from "../options.ts";
import type { Receipt, ResetRequest, Servers, SessionServer, Transfer } from "../server.ts";
import type { Place } from "../session.ts";
import { isUnattended, readConfig } from "./config.ts";
import { GoalTransfer, prepare, refreshed } from "./goal_transfer.ts";
import { GRAMMAR } from "./grammar.ts";
import { sessions } from "./sessions.ts";
import { connect, discover } from "./socket.ts";
import { Threads } from "./threads.ts";

function restricted(): Error {
  return refuse(
    "permissions_restricted",
    "A Codex reset needs a thread that is loaded on its server, in the bound folder, with approval " +
      "policy never and full access. No permission was changed.",
  );
}

export class CodexServer extends Threads implements SessionServer {
  async activity(thread: string): Promise<ActivityState> {
    return (await this.read(thread)).state === "active" ? "working" : "idle";
  }

  async hasStarted(thread: string): Promise<boolean> {
    return Boolean((await this.read(thread)).preview);
  }

  /** Title threads and other folders' threads come and go too, and do not count. */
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

  transfer(receipt: Receipt, journal: (receipt: Receipt) => void): Transfer {
    return new GoalTransfer(this, receipt, journal);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client[Symbol.asyncDispose]();
  }
}

/** Why an agent that hcom launched with no server cannot be reset. */
async function serverless({ session, place }: ResetRequest): Promise<Error> {
  const { sandbox, approvalPolicy } = await sessions.read(sessions.find(session, place), {});
  if (sandbox.mode !== "danger-full-access" || approvalPolicy !== "never") return restricted();
  return refuse(
    "reset_cannot_finish",
    "This Codex has no server, because a launch option or its config would not hold on one. Launch it afresh " +
      "with `hcom codex --yolo` and no profile. To reset after a resume, set full access and policy never in config.toml.",
  );
}

/** A UI that resumed or forked over `--remote` takes no permission flag, so its `/clear` takes the config's. */
function clearRestricts([, verb, ...rest]: readonly string[], place: Place): boolean {
  if (!["resume", "fork"].includes(verb) || !optionValue(rest, "--remote")) return false;
  return !isUnattended(readConfig(place, splitForeign(GRAMMAR, rest)));
}

export const server: Servers = {
  launchCommand: "hcom codex --yolo",
  connect: async (address) => new CodexServer(await connect(address)),
  // This says nothing about the sandbox, for which the server is asked.
  neverAsks: (payload) => payload.permission_mode === "bypassPermissions",

  async prepare(request) {
    const { pid, session, place, user, earlier } = request;
    const words = commandLine(pid);
    if (place.env.HCOM_PROCESS_ID && words.includes("--no-daemon")) throw await serverless(request);
    const address = await discover(pid, place, user);
    await using threads = new CodexServer(await connect(address));
    await threads.assertUnattended(session, place.cwd);
    if (clearRestricts(words, place)) {
      throw refuse(
        "reset_cannot_finish",
        "This Codex was resumed on a private server, so /clear would give the new thread the config's " +
          "permissions, which are not policy never with full access. Launch the foreman afresh, or set them in the config.",
      );
    }
    return prepare(address, session, await threads.goal(session), earlier);
  },
};
