import { applyChange, reportFile } from "../../agent/changes.ts";
import { instanceByProcess } from "../../agent/lookup.ts";
import { changeIn } from "../../hooks/receive.ts";
import type { Args } from "../../system/args.ts";
import { ifPresent, replaceFile } from "../../system/files.ts";
import { parseObject } from "../../system/json.ts";
import { readAll } from "../../system/lines.ts";
import { Store } from "../../system/store.ts";

const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** Passes a hook's news to the agent's launcher. It prints nothing, since that would reach the model. */
export async function report(args: Args): Promise<void> {
  const [processId] = args.expect(1);
  const change = changeIn(
    parseObject(await readAll(Deno.stdin.readable, MAX_PAYLOAD_BYTES) ?? "") ?? {},
  );
  if (!change) return;
  using store = new Store(Deno.env.toObject());
  const row = instanceByProcess(store, processId);
  if (row?.activity) {
    ifPresent(() => replaceFile(reportFile(store, processId), JSON.stringify(change), 0o600));
  } else applyChange(store, processId, { session: change.session });
}
