/** `hcom send`: reads a message and its recipients from the command line, and sends it. */
import { actingAs } from "../../agent/identity.ts";
import { knownName } from "../../agent/lookup.ts";
import { PERSON } from "../../agent/names.ts";
import type { MessageIntent } from "../../mail/model.ts";
import { whereItIs } from "../../mail/report.ts";
import { send } from "../../mail/send.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { utf8 } from "../../system/json.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { readInput } from "../input.ts";

const ADDRESS = /^@[\w-]+$/;

function fromBase64(encoded: string): string {
  try {
    return utf8.decode(Uint8Array.fromBase64(encoded));
  } catch {
    throw new UsageError("--base64 is not UTF-8 text in base 64.");
  }
}

/** The addresses, and the one text that the command line gives. */
async function partsOf(args: Args): Promise<{ to: string[]; text: string }> {
  args.expect(0, Infinity);
  const to = args.operands.filter((word) => ADDRESS.test(word));
  const loose = args.operands.filter((word) => !ADDRESS.test(word));
  // Text may go without `--` only after all the addresses, and there must be one. Otherwise
  // `hcom send luna hello` would go to everybody.
  const followsAddresses = to.length > 0 && args.operands.indexOf(loose[0]) >= to.length;
  if (loose.length > 0 && (args.rest || !followsAddresses)) {
    throw new UsageError("Write each recipient as @NAME, and put the text after --.");
  }
  const words = args.rest ?? loose;
  const [file, base64] = [args.get("file"), args.get("base64")];
  const sources = [words.length > 0, file !== undefined, base64 !== undefined, args.has("stdin")];
  if (sources.filter(Boolean).length > 1) throw new UsageError("Give the text in one way only.");
  if (words.length > 0) return { to, text: words.join(" ") };
  if (base64 !== undefined) return { to, text: fromBase64(base64) };
  if (file === undefined && !args.has("stdin") && Deno.stdin.isTerminal()) {
    throw new UsageError("Put the text after --, pass --file, or pipe it in.");
  }
  const text = await readInput(file === undefined ? "The message" : "--file", file ?? "-", 1);
  return { to, text: text.replace(/\n$/, "") };
}

export async function sendMail(args: Args): Promise<void> {
  const env = Deno.env.toObject();
  const draft = {
    ...await partsOf(args),
    intent: args.get("intent") as MessageIntent | undefined,
    replyTo: args.whole("reply-to", Number.MAX_SAFE_INTEGER),
    thread: args.get("thread"),
    from: args.get("from") ?? (args.has("bigboss") ? PERSON : undefined),
  };
  using store = new Store(env, { create: true });
  // The original hcom takes recipients from the text. Baton does not, so a message that starts with
  // an address would go to everybody.
  const [mention] = /^@[\w-]+/.exec(draft.text) ?? [];
  if (draft.to.length === 0 && mention && (mention.endsWith("-") || knownName(store, mention))) {
    throw new UsageError(
      `Nothing was sent, as the text is not read for recipients. Put ${mention} before the --.`,
    );
  }
  const sent = await send(store, actingAs(store, env, args.get("name")), draft, env);
  if (args.has("json")) printJson(sent);
  else if (sent.recipients.length === 0) {
    tell(`Message ${sent.id} is stored, but no agent is running to get it.`);
  } else {
    for (const to of sent.recipients) {
      print(`${to.name}: message ${sent.id} is ${whereItIs(store, to)}`);
    }
  }
}
