/** The input box of a launched UI, for a harness that takes mail by a paste. */
import type { InputBox } from "../harness/inbox.ts";
import type { WatchedRun } from "../harness/live.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import { inputBox } from "../harness/screen.ts";
import { lineage } from "../system/process.ts";
import type { Terminal } from "../terminal/terminal.ts";

export function inputBoxOf(
  terminal: Terminal,
  harness: HarnessName,
  { pid }: WatchedRun,
): InputBox {
  /** The pane's stamp at the last look, if that look found the box free. */
  let freeStamp: string | undefined;
  return {
    async isFree() {
      const { box } = await partOf(harness, "pane");
      const { agent, activity, isInUse, stamp, screen = "" } =
        await terminal.look().catch(() => undefined) ?? {};
      const shown = agent?.process.pid;
      // A launcher script may stand between the process that was started and the harness.
      const isInFront = shown === pid || (shown && lineage(shown).some((info) => info.pid === pid));
      const isUsable = isInFront && activity === undefined && !isInUse;
      freeStamp = isUsable && inputBox(screen, box) === "" ? stamp : undefined;
      return freeStamp !== undefined;
    },
    submit: async (text) =>
      freeStamp !== undefined && await terminal.submitIfUntouched?.(text, freeStamp) === true,
  };
}
