import { BACKUP, removeOriginalHooks } from "../../doctor/original_hooks.ts";
import { isRuntime, RUNTIME_NAMES } from "../../harness/runtime.ts";
import { hookStatus } from "../../reset/hook_check.ts";
import { addHook, removeHook } from "../../reset/hook_install.ts";
import { type Args, UsageError } from "../../system/args.ts";
import type { Reply } from "./context.ts";

export async function hooks(args: Args): Promise<Reply> {
  const [verb, harness] = args.expect(1, 2);
  const place = { env: Deno.env.toObject(), cwd: Deno.cwd() };
  if (verb === "status" && (harness === undefined || isRuntime(harness))) {
    const statuses = await Promise.all(
      (harness ? [harness] : RUNTIME_NAMES).map((name) => hookStatus(name, place)),
    );
    const lines = statuses.map(({ harness, problem }) =>
      `${harness}: ${
        problem ? `${problem}. Next: foreman hooks add ${harness}` : "the hook would run"
      }`
    );
    return { json: harness ? statuses[0] : statuses, summary: lines.join("\n") };
  }
  if (verb === "remove" && harness === "original-hcom") {
    const files = removeOriginalHooks(place);
    const lines = files.map((file) => `Took its hooks out of ${file}; see ${file}${BACKUP}.`);
    return { json: { files }, summary: lines.join("\n") || "None of its hooks were found." };
  }
  if ((verb !== "add" && verb !== "remove") || !isRuntime(harness)) {
    throw new UsageError(`Say add, remove or status, then one of ${RUNTIME_NAMES.join(", ")}.`);
  }
  const change = await (verb === "add" ? addHook : removeHook)(harness, place);
  const lines = [
    change.changed ? `Updated ${change.file}.` : `${change.file} needed no change.`,
    change.trust && change.trust !== "unchanged" &&
    `Codex's trust was ${change.trust} for this one hook, in its config.toml.`,
    verb === "add" &&
    `Next: start ${harness} afresh in tmux or Herdr, and have it run \`foreman bind\`.`,
  ];
  return { json: change, summary: lines.filter(Boolean).join("\n") };
}
