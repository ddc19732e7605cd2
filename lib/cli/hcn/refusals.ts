/** The JSON that a command prints under `--json` for a refusal that it did not report itself. */
import type { PlanReason } from "../../harness/events.ts";
import { UsageError } from "../../system/args.ts";
import { type Refusal, refuse } from "../../system/refusal.ts";
import { refusalEvents } from "../../turn/failure.ts";
import { type Inspection, inspectionOf } from "./inspections.ts";

/** These print no JSON for a refusal, because a host would parse any output as the answer. */
const PROSE_ONLY: readonly Inspection[] = ["native-settings", "capabilities", "runtime", "argv"];

export function refusalLines(
  refusal: Refusal,
  command: string | undefined,
  words: string[],
): unknown[] | undefined {
  const inspection = inspectionOf({ has: (flag) => words.includes(`--${flag}`) });
  if (command === "inspect" && PROSE_ONLY.includes(inspection)) return [];
  const isUsage = refusal instanceof UsageError;
  if (command === "sessions" && !isUsage) return undefined;
  const [failure, done] = refusalEvents(
    isUsage ? refuse("invalid-option-value", refusal.message) : refusal as Refusal<PlanReason>,
    false,
  );
  return [failure, command === "session" ? { ...done, kind: "closed" } : done];
}
