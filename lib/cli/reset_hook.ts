/**
 * `reset-hook`: reads a harness's hook payload, asks the gate about the prompt, and prints the
 * answer. It always exits 0, because a harness lets a prompt through when its hook fails.
 */
import { titlesWith } from "../harness/registry.ts";
import { reportToPane } from "../hooks/receive.ts";
import type * as Gate from "../reset/gate.ts";
import { load } from "../system/lazy.ts";
import { print } from "../system/output.ts";
import { reasonOf, Refusal, refuse } from "../system/refusal.ts";
import { visibleLine } from "../system/text.ts";
import { VERSION } from "../system/version.ts";
import { orTimeout } from "../system/wait.ts";
import { readHookPayload } from "./hook_payload.ts";

/**
 * Longer than the gate's own deadline, and shorter than that of the adapter, `cmd/reset-hook.sh`.
 */
const ANSWER_MS = 35_000;

const HELP = `Usage: reset-hook < PAYLOAD

The gate that ${titlesWith("hooks")} runs on each prompt. An ordinary prompt gets no output.
A reset's continuation is admitted only if Baton's records prove it, and is blocked otherwise.
\`foreman hooks add\` installs it.

Example:
  printf '%s' '{"prompt":"Hi\\nHerdr reset input receipt: {}"}' | reset-hook`;

const ADMITTED = JSON.stringify({
  hookSpecificOutput: {
    hookEventName: "UserPromptSubmit",
    additionalContext:
      "Baton has verified that this prompt is the continuation that was planned before your " +
      "context was reset, and has consumed it, so it cannot be admitted again. It keeps the user's scope, " +
      "questions and holds as they were, and grants no new authority.",
  },
});

/**
 * The output that blocks a prompt. It has only these two keys, as a harness may otherwise ignore
 * it.
 */
function blocked(error: unknown): string {
  const cause = error instanceof Refusal
    ? error.message
    : "The proof could not be completed. Run `foreman reset-status`.";
  return JSON.stringify({
    decision: "block",
    reason: visibleLine(`Baton blocked this reset input (${reasonOf(error)}): ${cause}`),
  });
}

/** What to print; undefined for nothing. */
async function answer(args: readonly string[]): Promise<string | undefined> {
  const env = Deno.env.toObject();
  const payload = await readHookPayload();
  if (payload?.hook_event_name === "SessionStart") {
    await reportToPane(payload, env).catch(() => {});
    return undefined;
  }
  const judge = await load<typeof Gate.judge>(import.meta.resolve("../reset/gate.ts"), "judge");
  const hook = {
    by_plugin: args.includes("--plugin"),
    ...(args.includes("--launch") && { by_launch: true as const }),
  };
  const ruling = await orTimeout(judge(payload, env, hook), ANSWER_MS);
  if (!ruling) throw refuse("verifier_unavailable", "The proof took too long.");
  return ruling === "admit" ? ADMITTED : undefined;
}

export async function resetHook(args: readonly string[]): Promise<void> {
  if (args.includes("--help") || args.includes("-h")) return print(HELP);
  if (args.includes("--version")) return print(VERSION);
  const output = await answer(args).catch(blocked);
  if (output) print(output);
  // The adapter takes no output for a crash. It reads `pass` as "let the prompt through".
  else if (args.includes("--adapter")) print("pass");
}
