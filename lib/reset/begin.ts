/** The last steps of scheduling, which `foreman reset` and `hcom reset` share. */

import type { Instance } from "../agent/model.ts";
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { partOf, supports } from "../harness/registry.ts";
import type { Receipt, ResetRequest } from "../harness/server.ts";
import type { Env } from "../system/environment.ts";
import { environmentOf, ownIdentity } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import { awaitsInput, goalInTransit } from "./standing.ts";
import { startDeliverer } from "./startup.ts";
import { hasWorker } from "./workers.ts";

/** Refuses while an older reset is still being delivered, or is still moving a goal. */
export function assertSettled(ledger: Ledger): void {
  const open = ledger.all("reset").find((reset) =>
    reset.status !== "abandoned" && (hasWorker(reset) || goalInTransit(reset))
  );
  if (open) {
    throw refuse(
      "reset_unsettled",
      open.via
        ? "Another reset is open. Follow it with `hcom list`."
        : `The reset for stow ${open.id} is not settled. Follow \`foreman reset-status --foreman ${ledger.id} --stow ${open.id}\` first.`,
    );
  }
}

/**
 * What a harness with a server needs in order to check a reset, and to prepare its goal's transfer.
 */
export function goalRequest(ledger: Ledger, pid: number, env: Env): ResetRequest {
  const { store, binding: { session, cwd } } = ledger;
  return {
    pid,
    serverPid: pid,
    session,
    place: { env, cwd },
    checks: `${store.folder}/checks`,
    user: Deno.statSync(store.path).uid,
    earlier: ledger.all("reset").flatMap(({ host_goal }) => host_goal ?? []),
  };
}

/**
 * Runs the harness's own checks for a reset that goes through the agent's launcher. Returns the
 * receipt of the goal's transfer, or null if there is no goal to move.
 */
export async function prepareLaunched(
  ledger: Ledger,
  row: Instance,
  needsFullAccess: boolean,
): Promise<Receipt | null> {
  const { runtime } = ledger.binding;
  if (!supports(runtime, "server") || !row.process) return null;
  const { pid } = row.process;
  return await (await partOf(runtime, "server")).prepareLaunched({
    ...goalRequest(ledger, pid, environmentOf(pid)),
    name: row.name,
    launched: row.firstPermissions,
    needsFullAccess,
  });
}

type Plan = Pick<Reset, "id" | "origin" | "agent" | "host_goal" | "via" | "at_mark">;

/**
 * Records the reset, and returns once a deliverer has claimed it. `saveAlso` runs in the
 * transaction that records it.
 */
export async function begin(
  ledger: Ledger,
  plan: Plan,
  env: Env,
  saveAlso?: () => void,
): Promise<Reset> {
  {
    using _lock = await ledger.lock();
    ledger.store.transaction(() => {
      if (ledger.find("reset", plan.id)) {
        throw refuse("startup_claim_pending", "This reset has just been scheduled. End your turn.");
      }
      assertSettled(ledger);
      for (const older of ledger.all("reset").filter(awaitsInput)) {
        ledger.put("reset", { ...older, status: "abandoned" });
      }
      saveAlso?.();
      ledger.put("reset", {
        foreman: ledger.id,
        status: "scheduled",
        stage: "waiting",
        scheduled_at: new Date().toISOString(),
        scheduler: ownIdentity(),
        process: null,
        lost_children: 0,
        foreground: null,
        input: null,
        input_digest: null,
        accepted: null,
        error: null,
        ...plan,
      });
    });
  }
  return await startDeliverer(ledger, plan.id, env);
}
