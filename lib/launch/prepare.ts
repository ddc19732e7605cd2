/** Everything that comes before a terminal UI is spawned. `hcn interactive` and `hcom` share it. */
import type { WatchedRun } from "../harness/live.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import type { SavedSession } from "../harness/saved.ts";
import type { Place } from "../harness/session.ts";
import type { TuiCommand, TuiStart } from "../harness/tui.ts";
import type { Invocation } from "../system/child.ts";
import { withChanges } from "../system/environment.ts";
import { which } from "../system/executable.ts";
import { refuse } from "../system/refusal.ts";
import { encode } from "../system/text.ts";

export interface Launch extends Pick<TuiCommand, "files" | "server" | "needsBell"> {
  invocation: Invocation;
  harness: HarnessName;
  /** What a watcher needs to know of how it was started. */
  start: Pick<WatchedRun, "options" | "session" | "settings" | "prompted">;
}

const MAX_STARTUP_BYTES = 8192;

/**
 * Refuses a first prompt that no command line can carry. Deno turns invalid UTF-8 in an argument
 * into U+FFFD, so that is refused too.
 */
export function checkStartupPrompt(prompt: string): void {
  if (
    prompt.trim() === "" || encode(prompt).length > MAX_STARTUP_BYTES || /[\0\ufffd]/.test(prompt)
  ) {
    throw refuse(
      "invalid-request",
      `A startup prompt is 1 to ${MAX_STARTUP_BYTES} bytes of valid UTF-8, with no NUL or U+FFFD.`,
    );
  }
}

/** The path of a harness's command. */
export function findHarness(harness: HarnessName, { env, cwd }: Place): string {
  const found = which(harness, env, cwd);
  if (found) return found;
  throw refuse(
    "executable-unavailable",
    `There is no ${harness} on PATH. Install it, or add its folder to PATH.`,
  );
}

export async function prepareLaunch(
  harness: HarnessName,
  start: TuiStart<SavedSession>,
): Promise<Launch> {
  const tui = await partOf(harness, "tui");
  const command = await tui.command(start);
  const { args, env: changes, files, server, needsBell, settings, startsIn } = command;
  const { place: { env, cwd }, options, saved, fork, prompt } = start;
  const found = findHarness(harness, start.place);

  const { program, env: added } = tui.unwrap?.(found) ?? { program: found };
  const keepsSession = saved && !fork && !saved.isCleared;
  return {
    invocation: {
      program,
      args,
      cwd: startsIn ?? cwd,
      env: withChanges(env, { ...added, ...changes }),
    },
    files,
    server,
    needsBell,
    harness,
    start: {
      options,
      session: keepsSession ? { id: saved.id, location: saved.location } : undefined,
      settings,
      prompted: !!prompt,
    },
  };
}
