/** Codex runs a hook only if its config holds the hook's hash. */
import { sha256 } from "../../system/digest.ts";

/** The hash of a command hook, for an event named in snake case. Keys are in Codex's order. */
export async function hookHash(event: string, command: string, timeout: number): Promise<string> {
  const hooks = [{ async: false, command, timeout, type: "command" }];
  return `sha256:${await sha256(JSON.stringify({ event_name: event, hooks }))}`;
}
