/** Which Claude has a session open. Each one that runs keeps a status file, named after its pid. */
import { entriesOf, readObject } from "../../system/files.ts";
import { platform, probe } from "../../system/process.ts";
import type { Holder } from "../session.ts";

export function holder(id: string, home: string): Holder | undefined {
  const claims = [...entriesOf(`${home}/sessions`)].filter(({ name }) => /^\d+\.json$/.test(name))
    .map(({ name }) => readObject(`${home}/sessions/${name}`) ?? {})
    .filter(({ sessionId, pid }) => sessionId === id && Number.isSafeInteger(pid));
  // A killed Claude leaves its file behind, and its pid may be another process's by now.
  return probe(claims.map(({ pid }) => Number(pid))).find(({ pid, startedAt, ended }) =>
    !ended &&
    claims.some((claim) =>
      claim.pid === pid && (platform.name === "linux"
        ? startedAt.endsWith(`:${claim.procStart}`)
        : !(parseInt(startedAt) * 1000 > Number(claim.startedAt)))
    )
  );
}
