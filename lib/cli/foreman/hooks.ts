/** `foreman hooks`: adds, removes or checks the hook that verifies a reset's continuation. */
import { namesWith, supports } from "../../harness/registry.ts";
import { addHook, removeHook } from "../../hooks/install.ts";
import { BACKUP, removeOriginalHooks } from "../../hooks/original.ts";
import { hookStatus } from "../../hooks/status.ts";
import { type Args, UsageError } from "../../system/args.ts";
import type { Reply } from "./context.ts";

export async function hooks(args: Args): Promise<Reply> {
  const [verb, harness] = args.expect(1, 2);
  const place = { env: Deno.env.toObject(), cwd: Deno.cwd() };
  if (verb === "status" && (harness === undefined || supports(harness, "hooks"))) {
    const statuses = await Promise.all(
      (harness ? [harness] : namesWith("hooks").sort()).map((name) => hookStatus(name, place)),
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
  if ((verb !== "add" && verb !== "remove") || !supports(harness, "hooks")) {
    throw new UsageError(
      `Say add, remove or status, then one of ${namesWith("hooks").join(", ")}.`,
    );
  }
  const change = await (verb === "add" ? addHook : removeHook)(harness, place);
  const lines = [change.changed ? `Updated ${change.file}.` : `${change.file} needed no change.`];
  if (change.trust && change.trust !== "unchanged") {
    lines.push(`${harness}'s trust was ${change.trust} for this one hook, in its own config.`);
  }
  if (verb === "add") {
    lines.push(`Next: start ${harness} afresh in tmux or Herdr, and have it run \`foreman bind\`.`);
  }
  return { json: change, summary: lines.join("\n") };
}
