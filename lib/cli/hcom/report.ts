/** `hcom report`, which a harness's hook runs to pass its news to the agent's launcher. */
import { applyChange } from "../../agent/changes.ts";
import { postOf, reportFile } from "../../agent/folders.ts";
import { instanceByProcess } from "../../agent/lookup.ts";
import { changeOf } from "../../harness/report.ts";
import { mailFor, reportIn } from "../../hooks/receive.ts";
import type { Args } from "../../system/args.ts";
import { ifPresent, replaceFile } from "../../system/files.ts";
import { print } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { readHookPayload } from "../hook_payload.ts";

/** Whatever this prints reaches the model, so it prints nothing but the agent's mail. */
export async function report(args: Args): Promise<void> {
  const [processId] = args.expect(1);
  const payload = await readHookPayload() ?? {};
  using store = new Store(Deno.env.toObject());
  const row = instanceByProcess(store, processId);
  if (!row) return;
  if (payload.hook_event_name === "PostToolUse") {
    const output = mailFor(payload, postOf(store, row).parcel);
    if (output !== undefined) print(output);
    return;
  }
  const news = reportIn(payload);
  if (!news) return;
  if (row.activity) {
    ifPresent(() => replaceFile(reportFile(store, processId), JSON.stringify(news), 0o600));
  } else applyChange(store, processId, { session: changeOf(news).session });
}
