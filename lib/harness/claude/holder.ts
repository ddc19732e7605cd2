/** Which Claude has a session open. Each one that runs keeps a status file, named after its pid. */
import { entriesOf, readObject } from "../../system/files.ts";
import type { JsonObject } from "../../system/json.ts";
import { platform, probe } from "../../system/process.ts";
import type { Holder } from "../session.ts";

/** Whether a status file was written by the process with this start time, and not by an earlier one. */
function isWrittenBy(claim: JsonObject, startedAt: string): boolean {
  if (platform.name === "linux") return startedAt.endsWith(`:${claim.procStart}`);
  const startedLater = parseInt(startedAt) * 1000 > Number(claim.startedAt);
  return !startedLater;
}

export function holder(id: string, home: string): Holder | undefined {
  const claims = [...entriesOf(`${home}/sessions`)].filter(({ name }) => /^\d+\.json$/.test(name))
    .map(({ name }) => readObject(`${home}/sessions/${name}`) ?? {})
    .filter(({ sessionId, pid }) => sessionId === id && Number.isSafeInteger(pid));
  // A killed Claude leaves its file behind, and its pid may be another process's by now.
  return probe(claims.map(({ pid }) => Number(pid))).find(({ pid, startedAt, ended }) =>
    !ended && claims.some((claim) => claim.pid === pid && isWrittenBy(claim, startedAt))
  );
}
