/** `hcn inspect --argv` and `--runtime`. */
import { type HarnessName, TESTED_VERSIONS } from "../../harness/registry.ts";
import { versionOf } from "../../harness/version.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { which } from "../../system/executable.ts";
import { printJson } from "../../system/output.ts";
import { planTurn } from "../../turn/plan.ts";
import { readRequest } from "./request.ts";

const SECRET_NAME = /key|token|secret|password|credential/i;
const SECRET_VALUE =
  /\b(sk|pk|xai|gh[pousr]|github_pat|xox[a-z])[-_][\w-]{8,}|\bBearer\s|\bAKIA\w{16}|\beyJ[\w-]{10,}/;

function redacted(word: string, previous = ""): string {
  const [name, value] = word.split("=");
  const secret = SECRET_VALUE.test(word) || (value !== undefined && SECRET_NAME.test(name)) ||
    (/^--[\w-]+$/.test(previous) && SECRET_NAME.test(previous));
  return secret ? "[redacted]" : word;
}

export async function preview(args: Args): Promise<void> {
  if (args.has("argv") === args.has("runtime")) {
    throw new UsageError("Pass one of --native-settings, --argv and --runtime.");
  }
  const request = await readRequest(args);
  const { invocation: { program, args: words, env, cwd }, promptAt } = await planTurn(
    request,
    false,
  );
  const argv = [
    program,
    ...words.map((word, at) =>
      at === promptAt ? `[prompt:${word.length}ch]` : redacted(word, words[at - 1])
    ),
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
    verifiedAgainst: TESTED_VERSIONS[program as HarnessName],
    extensionOptions: null,
  });
}
