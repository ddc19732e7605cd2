import { knownName } from "../../identity/lookup.ts";
import { refuse } from "../../identity/model.ts";
import { displayName } from "../../identity/names.ts";
import {
  type Agent,
  agentNamed,
  principalIn,
  runningAgents,
  stoppedAgents,
  type Unresolved,
  withTag,
} from "../../identity/views.ts";
import { type Args, UsageError } from "../../system/args.ts";
import { print, printJson, tell } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { table } from "../../system/text.ts";

function show(agents: Agent[]): void {
  const rows = agents.map((agent) => {
    const { tool, status, pid, principal, session_id, directory, resumable } = agent;
    const state = status !== "inactive" ? status : resumable ? "stopped" : "stopped, not resumable";
    return [displayName(agent), tool, state, pid, principal, session_id, directory].map((cell) =>
      String(cell || "-")
    );
  });
  print(table([["NAME", "TOOL", "STATUS", "PID", "PRINCIPAL", "SESSION", "FOLDER"], ...rows]));
}

function showOne(found: Agent | Unresolved | undefined, typed: string, json: boolean): number {
  if (!found) {
    throw refuse(
      "unknown-agent",
      `No agent has the name or principal ${typed}. See \`hcom list\` and \`hcom list --stopped\`.`,
    );
  }
  if (json) printJson(found);
  else if (found.status !== "unresolved") show([found]);
  else {
    tell(
      `hcom: no running agent has this principal (${found.reason}); it is bound to ${
        found.name ?? "no name"
      }.`,
    );
  }
  return !json && found.status === "unresolved" ? 1 : 0;
}

export function list(args: Args): number {
  const [typed] = args.expect(0, 1) as (string | undefined)[];
  const [principal, json] = [args.get("principal"), args.has("json")];
  if (typed !== undefined && principal !== undefined) {
    throw new UsageError("Pass a name or --principal, not both.");
  }
  using store = new Store(Deno.env.toObject());
  if (principal !== undefined) return showOne(principalIn(store, principal), principal, json);
  if (typed !== undefined) {
    const name = knownName(store, typed);
    return showOne(
      name === undefined ? principalIn(store, typed) : agentNamed(store, name),
      typed,
      json,
    );
  }
  const agents = args.has("stopped") ? stoppedAgents(store) : runningAgents(store);
  if (json) printJson(agents.map(withTag));
  else if (agents.length > 0) show(agents);
  else {
    tell(
      args.has("stopped")
        ? "No agent has stopped."
        : "No agent is running. `hcom list --stopped` shows the others.",
    );
  }
  return 0;
}
