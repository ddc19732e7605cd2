/** Answers the original hcom's hooks with nothing, since a usage error would block the prompt. */
import { isHookCall } from "../../harness/original_hcom/calls.ts";
import { orTimeout } from "../../system/wait.ts";

const PAYLOAD_MS = 5000;

/** Returns true if one of the original's hooks made this call. */
export async function passOver(argv: string[]): Promise<boolean> {
  if (!isHookCall(argv)) return false;
  // A plugin passes its payload as arguments, and its stdin may be the harness's own.
  if (argv.length > 1) return true;
  if (Deno.stdin.isTerminal()) return false;
  // Read the payload to its end, because a harness reports a hook that leaves it unread.
  await orTimeout(Deno.stdin.readable.pipeTo(new WritableStream()).catch(() => {}), PAYLOAD_MS);
  return true;
}
