/** `hcom last`: prints an agent's latest answers. */
import { lastOutcome } from "../../agent/events.ts";
import { currentRecord, needName } from "../../agent/lookup.ts";
import { lastAnswers } from "../../ask/last.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { visible } from "../../system/text.ts";

export async function last(args: Args): Promise<number> {
  const [name] = args.expect(1);
  const count = args.whole("count", 10_000) ?? 1;
  if (count === 0) throw new UsageError("-n takes 1 or more.");
  const env = Deno.env.toObject();
  using store = new Store(env);
  const answers = await lastAnswers(store, name, count, env);
  const outcome = lastOutcome(store, currentRecord(store, needName(store, name)).id);
  if (answers.length > 0 && outcome && outcome !== "completed") {
    const ended = outcome === "failed" ? "failed" : "was stopped";
    tell(`hcom: ${name}'s last turn ${ended}, so this may answer an earlier prompt.`);
  }
  if (args.has("json")) printJson(answers.map((text) => ({ text })));
  else if (answers.length > 0) print(answers.map(visible).join("\n\n---\n\n"));
  else {
    tell(
      `${name} has not answered in this conversation. Give it a prompt with \`hcom ask ${name} PROMPT\`.`,
    );
  }
  return answers.length > 0 ? 0 : 1;
}
