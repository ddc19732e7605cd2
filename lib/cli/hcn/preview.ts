/** `hcn inspect --argv` and `--runtime`. */
import { redact } from "../../harness/redact.ts";
import { harmlessOf, harnessNamed } from "../../harness/registry.ts";
import { versionOf } from "../../harness/version.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { which } from "../../system/executable.ts";
import { printJson } from "../../system/output.ts";
import { previewTurn } from "../../turn/plan.ts";
import { previewSession } from "../../turn/session_plan.ts";
import { readRequest, readSessionRequest } from "./request.ts";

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
  const { program, args: words, env, cwd } = invocation;
  const session = rules.resume ? [rules.resume.id] : [];
  const { shown } = redact(harmlessOf(program), words, session);
  const argv = [
    program,
    ...shown.map((word, at) => at === promptAt ? `[prompt:${words[at].length}ch]` : word),
  ];
  if (args.has("argv")) return printJson(argv);
  const path = which(program, env, cwd) ?? null;
  const version = path && await versionOf(path, env, cwd);
  const reason = version
    ? null
    : path
    ? `${path} did not print its version.`
    : `There is no ${program} on PATH.`;
  printJson({
    v: 1,
    argvKind: "redacted-preview",
    argv,
    executable: { path, version },
    resume: { status: version ? "supported" : "unknown", reason },
    verifiedAgainst: harnessNamed(program)?.testedVersion,
    extensionOptions: null,
  });
}
