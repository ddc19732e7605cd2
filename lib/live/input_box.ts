/** The input box of a launched UI, for a harness that takes mail by a paste. */
import type { InputBox } from "../harness/inbox.ts";
import type { WatchedRun } from "../harness/live.ts";
import { type HarnessName, partOf } from "../harness/registry.ts";
import { lineage } from "../system/process.ts";
import { refuse } from "../system/refusal.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { GuardedInput, type Sight } from "./input.ts";
import type { Standing } from "./standing.ts";

export function inputBoxOf(
  terminal: Terminal,
  harness: HarnessName,
  { pid, place }: WatchedRun,
  standing: Standing,
): InputBox {
  let free: { input: GuardedInput; sight: Sight } | undefined;
  return {
    async isFree() {
      const driver = await partOf(harness, "pane");
      const input = new GuardedInput({
        terminal,
        driver,
        session: { home: driver.home(place), pid, id: standing.now.session?.id ?? "" },
        activity: () => standing.isIdle && !standing.obstacle() ? "idle" : "working",
        // A launcher script may stand between the process that was started and the harness.
        verify({ agent }) {
          const shown = agent?.process.pid;
          if (shown === pid || (shown && lineage(shown).some((info) => info.pid === pid))) return;
          throw refuse("terminal_unavailable", "The agent is not in the foreground of its pane.");
        },
      });
      const sight = await input.look().catch(() => undefined);
      free = sight?.idle && sight.box === "" && !sight.isInUse ? { input, sight } : undefined;
      return free !== undefined;
    },

    async submit(text, intend) {
      await free?.input.submit({ text, isLong: true, check: () => {}, intend }, free.sight);
    },
  };
}
