/** Reads the flags that `hcn run` and its previews share. */
import { type Args, flagName, unknownFlag, UsageError } from "../../system/args.ts";
import { parseAssignments } from "../../system/environment.ts";
import { refuse } from "../../system/refusal.ts";
import { MAX_SECONDS, type RunRequest } from "../../turn/request.ts";
import { isStdin, onePrompt } from "../input.ts";
import { FOREIGN_FLAGS } from "./flags.ts";
import { readPortable } from "./portable_flags.ts";

function checkFlags(args: Args): void {
  for (const argument of args.unknown) {
    const name = flagName(argument);
    if (name && FOREIGN_FLAGS.includes(name)) {
      throw refuse(
        "unsupported-option",
        `${name} is not supported here. Use the harness's own config, or its own flag after --.`,
      );
    }
    if (name?.startsWith("--")) throw new UsageError(unknownFlag(argument));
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

export async function readRequest(args: Args): Promise<RunRequest> {
  const [harness = "", ...words] = args.operands;
  try {
    checkFlags(args);
    return {
      ...readPortable(args),
      harness,
      cwd: args.get("cwd"),
      resume: args.get("resume") ?? args.get("session-id"),
      resumeLast: args.has("resume-last"),
      fingerprint: args.get("native-settings-fingerprint"),
      savedSettings: args.has("saved-settings"),
      access: args.get("access") as RunRequest["access"],
      sandbox: args.get("sandbox") as RunRequest["sandbox"],
      acceptEndpoint: args.has("accept-endpoint"),
      model: args.get("model"),
      effort: args.get("effort"),
      provider: args.get("provider"),
      passthrough: args.rest,
      env: parseAssignments(args.all("env")),
      timeoutSeconds: args.whole("timeout", MAX_SECONDS),
      inactivitySeconds: args.whole("inactivity-timeout", MAX_SECONDS),
      prompt: await onePrompt([...words, args.get("prompt")], args.get("prompt-file")),
    };
  } catch (error) {
    throw error instanceof UsageError ? refuse("invalid-option-value", error.message) : error;
  }
}
