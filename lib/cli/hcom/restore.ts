/** `hcom restore`: resumes the agents that should be running but are not. */
import { currentRecords, needName, newestRecords } from "../../agent/lookup.ts";
import type { AgentRecord } from "../../agent/model.ts";
import { sweep } from "../../agent/sweep.ts";
import { restore, type Restored } from "../../live/restore.ts";
import type { Args } from "../../system/args.ts";
import { nearest } from "../../system/nearest.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { refuse } from "../../system/refusal.ts";
import { Store } from "../../system/store.ts";
import { visible } from "../../system/text.ts";
import { callerOf } from "./caller.ts";
import { nextCommand } from "./next_command.ts";

const SAID = {
  restored: "restored",
  restorable: "would be restored",
  running: "already running",
  waiting: "started",
  refused: "not restored",
  skipped: "skipped",
};

function line(
  { name, result, new_session, cut_off, continued, reason = "", detail }: Restored,
): string {
  const cut = continued ? "its turn was cut off, and it was told to go on" : "its turn was cut off";
  const facts = [
    SAID[result],
    new_session && "as a new session, since it had no turn",
    cut_off && cut,
  ];
  const next = result === "refused" && nextCommand(reason, detail ?? "", ["resume", name]);
  const sentences = [
    `${name}: ${facts.filter(Boolean).join("; ")}.`,
    detail,
    next && `Next: ${next}`,
  ];
  return visible(sentences.filter(Boolean).join(" "));
}

/** The named agents, or else all that should run, in the order of their launch. */
function chosen(store: Store, names: string[], tags: string[]): AgentRecord[] {
  const wanted = tags.map((tag) => tag.toLowerCase());
  const hasTag = ({ tag }: AgentRecord): boolean => wanted.includes(tag?.toLowerCase() ?? "");
  const all = currentRecords(store);
  if (tags.length > 0 && !all.some(hasTag)) {
    const near = nearest(tags[0], all.flatMap(({ tag }) => tag ?? []));
    throw refuse(
      "unknown-agent",
      `No agent has the tag ${tags.join(" or ")}.${
        near ? ` Did you mean ${near}?` : ""
      } See \`hcom list --stopped\`.`,
    );
  }
  const named = names.map((typed) => newestRecords(store, needName(store, typed))[0]?.id);
  const isEveryone = names.length + tags.length === 0;
  return all.filter((agent) =>
    named.includes(agent.id) || (agent.shouldRun && (isEveryone || hasTag(agent)))
  );
}

export async function restoreAgents(args: Args): Promise<number> {
  const names = args.expect(0, Infinity);
  const [json, shell] = [args.has("json"), callerOf(args)];
  using store = new Store(shell.env);
  sweep(store);
  const options = { isDryRun: args.has("dry-run"), continues: args.has("continue") };
  const agents = chosen(store, names, args.all("tag"));
  const results = await restore(store, agents, shell, options, (one) => {
    if (!json) print(line(one));
  });
  if (json) printJson(results);
  else if (results.length === 0) tell("No agent should be running. See `hcom list --stopped`.");
  else if (
    results.some(({ cut_off, continued, result }) => cut_off && !continued && result !== "skipped")
  ) {
    tell("To have those that were cut off go on, run `hcom restore --continue`.");
  }
  return results.some(({ result }) => result === "refused" || result === "waiting") ? 1 : 0;
}
