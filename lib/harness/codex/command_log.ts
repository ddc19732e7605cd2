/**
 * Reads the list of slash commands that Codex's UIs have run. It is the only trace of a command
 * that is run before a thread's first turn.
 */
import { ifPresent } from "../../system/files.ts";

const PERMISSIONS_COMMAND = /"(permissions|approvals)"/g;

/** How recently the list must have changed for its newest command to count as just run. */
const JUST_MS = 2000;

/** Follows that list. All the UIs of one home share it, and it does not say which ran a command. */
export class CommandLog {
  readonly path: string;
  #text: string;

  constructor(home: string) {
    this.path = `${home}/slash_command_usage.json`;
    this.#text = this.#read() ?? "";
  }

  /** Whether `/permissions` has been run since the last call. */
  hasRunPermissions(): boolean {
    const [before, now] = [this.#text, this.#read() ?? this.#text];
    this.#text = now;
    const count = (text: string): number => text.match(PERMISSIONS_COMMAND)?.length ?? 0;
    // A full list drops its oldest entry, which can keep the count the same.
    return count(now) > count(before) || (now !== before && count(now.slice(-16)) > 0);
  }

  /** Whether the newest command starts a conversation, and has only just been run. */
  hasJustCleared(): boolean {
    const at = ifPresent(() => Deno.statSync(this.path))?.mtime?.getTime() ?? 0;
    return Date.now() - at < JUST_MS && /"(clear|new)"\W*$/.test(this.#read() ?? "");
  }

  #read(): string | undefined {
    return ifPresent(() => Deno.readTextFileSync(this.path)) || undefined;
  }
}
