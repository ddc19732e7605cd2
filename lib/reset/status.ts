/** A reset as `foreman reset-status` shows it, with the next step. It changes nothing. */
import type { Ledger } from "../foreman/ledger.ts";
import type { Reset } from "../foreman/model.ts";
import { remainingBudget } from "../harness/server.ts";
import type { JsonObject } from "../system/json.ts";
import { withoutEnvelope } from "./envelope.ts";
import { asItStands } from "./recovery.ts";
import { goalInTransit, type Route, routeOf } from "./standing.ts";
import { clearCommand } from "./venue.ts";
import { livenessOf } from "./workers.ts";

interface ResetStatus extends JsonObject {
  stow: string;
  status: Reset["status"];
  route: Route;
  next: string;
  error: string | null;
  resume_prompt?: string;
  host_goal: JsonObject;
}

function nextStep(route: Route, reset: Reset, clear: string): string {
  const { id, foreman, process, host_goal: receipt, status } = reset;
  const where = `--foreman ${foreman} --stow ${id}`;
  const paste = "paste resume_prompt, exactly, and press Enter.";
  const spent = receipt && remainingBudget(receipt) === 0
    ? " The goal's budget is spent, so the new thread has no goal."
    : "";
  return {
    wait: `End the turn, and leave the input box empty. The deliverer is process ${
      process?.pid ?? "not yet started"
    }.`,
    done: status === "abandoned" && goalInTransit(reset)
      ? "This reset is closed. Its goal was not restored; host_goal has the objective and the remaining budget."
      : `Nothing is left to do.${spent}`,
    reset_again:
      "The context is intact: do not clear or paste. Mend the cause, then reset from a new stow.",
    clear_then_paste:
      `With the pane idle and its input box empty, run ${clear} in the same process, then ${paste}`,
    paste: `Do not clear again. With the pane idle and its input box empty, ${paste}`,
    reconcile:
      `The continuation was admitted. Run \`foreman reset-reconcile ${where} --outcome delivered\`.` +
      (status === "interrupted"
        ? " If the foreman has not resumed, also paste resume_prompt, without clearing."
        : ""),
    abandon:
      `The foreman's process is gone. Run \`foreman reset-abandon ${where}\`, and have a new foreman run \`foreman bind --take-over ${foreman}\` to get the stow.`,
    unknown:
      `This reset's processes cannot be seen from here: do not clear or paste. Ask again where the foreman runs, outside any sandbox. If they ended with their container, run \`foreman reset-abandon ${where} --gone\`.`,
  }[route];
}

function goalView({ host_goal: receipt, origin: { runtime } }: Reset): JsonObject {
  if (!receipt) return { schema_version: 1, runtime, phase: "not_applicable" };
  const { server, source_goal, ...journal } = receipt;
  return {
    ...journal,
    runtime,
    socket: server?.socket ?? null,
    objective: source_goal?.objective ?? null,
    remaining_budget: remainingBudget(receipt),
  };
}

/** The prompt that the operator must paste by hand, if this route has one. */
function promptToPaste(route: Route, { input, status }: Reset): string | null {
  if (route === "clear_then_paste" || route === "paste") return input;
  if (route !== "reconcile" || status !== "interrupted" || input === null) return null;
  // The gate admits an envelope only once, and it has admitted this one.
  return withoutEnvelope(input);
}

export async function statusOf(ledger: Ledger, saved: Reset): Promise<ResetStatus> {
  const reset = asItStands(saved);
  const route = routeOf(reset, ledger.binding, await livenessOf(reset));
  const prompt = promptToPaste(route, reset);
  return {
    schema_version: 1,
    pane_id: reset.origin.pane?.id ?? null,
    stow: reset.id,
    status: reset.status,
    stage: reset.stage,
    error: reset.error,
    scheduled_at: reset.scheduled_at,
    process: reset.process,
    lost_children: reset.lost_children,
    native_session: reset.origin.session,
    accepted_session: reset.accepted?.session ?? null,
    foreground: reset.foreground,
    host_goal: goalView(reset),
    route,
    next: nextStep(route, reset, await clearCommand(reset)),
    ...(prompt && { resume_prompt: prompt }),
  };
}
