import type { Instance } from "../agent/model.ts";
import { isAlive, type ProcessId, sameProcess } from "../system/process.ts";
import type { Store } from "../system/store.ts";

interface OpenReset {
  stage: string;
  agent: ProcessId;
  scheduler: ProcessId;
  process: ProcessId | null;
}

/** Whether this process's context is about to be cleared, or has been and still lacks its continuation. */
export function isResetting(store: Store, { principal, process }: Instance): boolean {
  return store.all<{ record: OpenReset }>(
    `SELECT record FROM records WHERE kind = 'reset' AND record ->> '$.origin.principal' = ?
     AND (record ->> 'status' IN ('scheduled', 'delivering')
       OR (record ->> 'status' = 'interrupted' AND record ->> 'accepted' IS NULL))`,
    principal,
  ).some(({ record: reset }) =>
    isAlive(reset.process ?? reset.scheduler) ||
    (reset.stage !== "waiting" && sameProcess(reset.agent, process))
  );
}
