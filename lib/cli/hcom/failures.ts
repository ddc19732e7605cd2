/** Ends a command that has acted on several agents at once. */
import { tell } from "../../system/output.ts";
import { messageOf } from "../../system/refusal.ts";

/** Prints each failure but the last, and throws that one, which is printed on the way out. */
export function throwFailures(outcomes: readonly PromiseSettledResult<unknown>[]): void {
  const failures = outcomes.flatMap((one) => one.status === "rejected" ? [one.reason] : []);
  for (const error of failures.slice(0, -1)) tell(`hcom: ${messageOf(error)}`);
  if (failures.length > 0) throw failures.at(-1);
}
