/** Reads the flags that `hcn run`, `hcn session` and their previews share. */
import { type Args, flagName, unknownFlag, UsageError } from "../../system/args.ts";
import { parseAssignments } from "../../system/environment.ts";
import { refuse } from "../../system/refusal.ts";
import { MAX_SECONDS, type RunRequest } from "../../turn/request.ts";
import type { SessionRequest } from "../../turn/session_plan.ts";
import { isStdin, onePrompt } from "../input.ts";
import { RUN_FLAGS } from "./flags.ts";
import { readPortable } from "./portable_flags.ts";
import { SESSION } from "./session_command.ts";

function checkFlags(args: Args): void {
  if (args.unknown.length > 0) {
    const [argument] = args.unknown;
    if (flagName(argument)?.startsWith("--")) throw new UsageError(unknownFlag(argument));
    throw refuse(
      "prompt-flag-injection",
      "An argument starts with a hyphen. If it is the prompt, pass it with --prompt.",
    );
  }
  if (args.misused.length > 0) throw new UsageError(args.misused[0]);
  if (args.rest?.length === 0) throw new UsageError("Nothing follows --.");
  if (args.has("resume") && args.has("session-id")) {
    throw refuse("mutually-exclusive-options", "Pass --resume or --session-id, not both.");
  }
  if (args.has("native-approvals") && !args.has("json")) {
    throw new UsageError("--native-approvals needs --json.");
  }
  if (args.has("native-approvals") && isStdin(args.get("prompt-file"))) {
    throw new UsageError(
      "With --native-approvals, stdin is for decisions. Pass --prompt-file a path.",
    );
  }
}

/** What a run and a session take alike. */
function readShared(args: Args): SessionRequest {
  checkFlags(args);
  return {
    ...readPortable(args),
    harness: args.operands[0] ?? "",
    cwd: args.get("cwd"),
    resume: args.get("resume"),
    savedSettings: args.has("saved-settings"),
    access: args.get("access") as RunRequest["access"],
    sandbox: args.get("sandbox") as RunRequest["sandbox"],
    questions: args.get("questions") as RunRequest["questions"],
    acceptEndpoint: args.has("accept-endpoint"),
    model: args.get("model"),
    effort: args.get("effort"),
    provider: args.get("provider"),
    env: parseAssignments(args.all("env")),
  };
}

function asRefusal(error: unknown): unknown {
  return error instanceof UsageError ? refuse("invalid-option-value", error.message) : error;
}

export async function readRequest(args: Args): Promise<RunRequest> {
  try {
    return {
      ...readShared(args),
      resume: args.get("resume") ?? args.get("session-id"),
      resumeLast: args.has("resume-last"),
      fingerprint: args.get("native-settings-fingerprint"),
      passthrough: args.rest,
      timeoutSeconds: args.whole("timeout", MAX_SECONDS),
      inactivitySeconds: args.whole("inactivity-timeout", MAX_SECONDS),
      prompt: await onePrompt(
        [...args.operands.slice(1), args.get("prompt")],
        args.get("prompt-file"),
      ),
    };
  } catch (error) {
    throw asRefusal(error);
  }
}

/** `ignored` are flags of `hcn run` that a preview of a session may have. */
export function readSessionRequest(args: Args, ignored: string[] = []): SessionRequest {
  const typed = [...args.given, ...args.unknown.map((word) => flagName(word)?.slice(2) ?? "")];
  const forOneTurn = typed.find((name) =>
    Object.hasOwn(RUN_FLAGS, name) && !Object.hasOwn(SESSION.flags, name) && !ignored.includes(name)
  );
  if (forOneTurn || args.rest) {
    const what = forOneTurn ? `--${forOneTurn}` : "native arguments";
    throw refuse(
      "unsupported-option",
      `A session takes no ${what}. Leave that out, or use \`hcn run\`.`,
    );
  }
  try {
    if (args.operands.length > 1) throw new UsageError("A session reads its prompts from stdin.");
    return {
      ...readShared(args),
      sessionId: args.get("session-id"),
      stallSeconds: args.whole("stall", MAX_SECONDS),
    };
  } catch (error) {
    throw asRefusal(error);
  }
}
