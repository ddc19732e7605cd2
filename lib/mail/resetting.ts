import type { Instance } from "../agent/model.ts";
import { isAlive, type ProcessId, sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";

interface OpenReset {
  stage: string;
  accepted: object | null;
  agent: ProcessId;
  scheduler: ProcessId;
  process: ProcessId | null;
}

function openResets(store: Store, principal: string): OpenReset[] {
  return store.all<{ record: OpenReset }>(
    `SELECT record FROM records WHERE kind = 'reset' AND record ->> '$.origin.principal' = ?
     AND record ->> 'status' IN ('scheduled', 'delivering', 'interrupted')`,
    principal,
  ).map(({ record }) => record);
}

export function hasUnsettledReset(store: Store, principal: string): boolean {
  return openResets(store, principal).length > 0;
}

/** Whether this process's context is about to be cleared, or has been and still lacks its continuation. */
export function isResetting(store: Store, { principal, process }: Instance): boolean {
  return openResets(store, principal).some((reset) =>
    isAlive(reset.process ?? reset.scheduler) ||
    (reset.stage !== "waiting" && reset.accepted === null && sameProcess(reset.agent, process))
  );
}
