/** Says why the activity of a running agent is unknown. */
import { observe, type Observed } from "../agent/liveness.ts";
import { allInstances, recordOf } from "../agent/lookup.ts";
import type { AgentRecord } from "../agent/model.ts";
import { partOf } from "../harness/registry.ts";
import type { Place } from "../harness/session.ts";
import { withChanges } from "../system/environment.ts";
import { attempt } from "../system/process.ts";
import { messageOf } from "../system/refusal.ts";
import { Store } from "../system/store.ts";
import type { Check } from "./check.ts";

async function causeOf(
  { row, liveness }: Observed,
  agent: AgentRecord,
  { env }: Place,
): Promise<string | undefined> {
  if (liveness === "unknown") return "its processes cannot be seen from here";
  if (row.mode === "joined") return "hcom did not launch it, so nothing watches it";
  if (liveness === "orphaned") return "the hcom that launched it has been killed";
  if (!row.activity) return "the hcom that launched it does not watch it";
  const place = { env: withChanges(env, agent.variables), cwd: agent.directory };
  const cause = (await partOf(agent.tool, "live")).whySilent?.(place, agent.options);
  if (cause || row.activity.state !== "unknown") return cause;
  return `it has reported nothing: a dialog is open at its start, or this ${agent.tool} is too old to report`;
}

function remedyFor({ row: { name, mode }, liveness }: Observed): string {
  if (mode === "joined") return `hcom resume ${name} # once you have quit it`;
  const restart = `hcom stop ${name} && hcom resume ${name}`;
  return liveness === "live"
    ? `${restart} # once that is changed; a launch option needs a new launch`
    : restart;
}

export async function silentAgents(place: Place): Promise<Check[]> {
  // If the state cannot be opened, the doctor's own check of the state reports that.
  using store = attempt(() => new Store(place.env));
  if (!store) return [];
  const checks: Check[] = [];
  for (const seen of attempt(() => observe(allInstances(store))) ?? []) {
    const { name, principal, state } = seen.row;
    const agent = recordOf(store, principal);
    if (!agent || state !== "running" || seen.liveness === "gone" || seen.liveness === "ending") {
      continue;
    }
    const cause = await causeOf(seen, agent, place).catch(messageOf);
    if (!cause) continue;
    checks.push({
      subject: `agent ${name}`,
      status: "note",
      detail: `its activity can be unknown: ${cause}`,
      remedy: remedyFor(seen),
    });
  }
  return checks;
}
