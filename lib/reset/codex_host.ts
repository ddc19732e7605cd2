/** A reset's connection to the Codex server that holds its thread. */
import { connect, type ServerAddress } from "../harness/codex/server.ts";
import { Threads } from "../harness/codex/threads.ts";
import type { JsonObject } from "../system/json.ts";
import { GoalTransfer } from "./goal_transfer.ts";
import type { Ledger } from "./ledger.ts";
import { refuse } from "./reasons.ts";

export class CodexHost extends Threads {
  static async open(server: ServerAddress): Promise<CodexHost> {
    return new CodexHost(await connect(server));
  }

  /** `bypassPermissions` in a hook's payload only means policy `never`, so the server is asked. */
  async assertUnattended(thread: string, cwd: string): Promise<void> {
    if ((await this.loaded()).includes(thread) && await this.isUnattended(thread, cwd)) return;
    throw refuse(
      "permissions_restricted",
      "A Codex reset needs a thread that is loaded on its server, in the bound folder, with approval " +
        "policy never and full access. No permission was changed.",
    );
  }

  /** Whether a clear has opened a thread. Title threads and other folders' threads come and go too. */
  async hasFreshThread(before: readonly unknown[], folder: string): Promise<boolean> {
    for (const id of (await this.loaded()).filter((thread) => !before.includes(thread))) {
      const { ephemeral, cwd, state, preview } = await this.read(String(id)).catch(() =>
        ({}) as JsonObject
      );
      if (ephemeral === false && cwd === folder && state === "idle" && !preview) return true;
    }
    return false;
  }

  /** The transfer, from the receipt as it is saved now. */
  transfer(ledger: Ledger, stow: string): GoalTransfer {
    const receipt = ledger.need("reset", stow).host_goal;
    if (!receipt) {
      throw refuse(
        "reconcile_refused",
        "This reset has no goal receipt, so it proves no transfer.",
      );
    }
    return new GoalTransfer(
      this,
      receipt,
      (host_goal) => ledger.update("reset", stow, () => ({ host_goal })),
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.client[Symbol.asyncDispose]();
  }
}
