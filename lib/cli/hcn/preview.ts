/** `hcn inspect --argv` and `--runtime`: show the command that a run or a session would start. */
import { redact } from "../../harness/redact.ts";
import { harmlessOf } from "../../harness/registry.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { printJson } from "../../system/output.ts";
import { previewTurn } from "../../turn/plan.ts";
import { previewSession } from "../../turn/session_plan.ts";
import { readRequest, readSessionRequest } from "./request.ts";
import { runtimeOf } from "./runtime.ts";

export async function preview(args: Args): Promise<void> {
  if (args.has("argv") === args.has("runtime")) {
    throw new UsageError("Pass one of --native-settings, --argv and --runtime.");
  }
  if (args.get("mode") === "interactive") {
    throw new UsageError("A preview is of `headless-turn` or `headless-session`.");
  }
  const { invocation, promptAt, rules } = args.get("mode") === "headless-session"
    ? {
      promptAt: undefined,
      ...await previewSession(readSessionRequest(args, ["prompt", "prompt-file"])),
    }
    : await previewTurn(await readRequest(args), false);
  const { program, args: words } = invocation;
  const session = rules.resume ? [rules.resume.id] : [];
  const { shown } = redact(harmlessOf(program), words, session);
  const argv = [
    program,
    ...shown.map((word, at) => at === promptAt ? `[prompt:${words[at].length}ch]` : word),
  ];
  if (args.has("argv")) return printJson(argv);
  printJson({
    v: 1,
    argvKind: "redacted-preview",
    argv,
    ...await runtimeOf(invocation),
    extensionOptions: null,
  });
}
