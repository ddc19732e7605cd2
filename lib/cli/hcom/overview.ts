/** `hcom` with no arguments: shows the running and lost agents, and suggests what to run next. */
import { type Agent, runningAgents, stoppedAgents } from "../../agent/views.ts";
import { namesWith } from "../../harness/registry.ts";
import { table } from "../../system/columns.ts";
import { print } from "../../system/output.ts";
import { Store } from "../../system/store.ts";
import { agentTable } from "./agent_table.ts";
import { currentScreen } from "./screen.ts";

/** The three commands that are most likely to be wanted now. */
function nextSteps(running: Agent[], stopped: Agent[]): string[][] {
  const waiting = running.find(({ activity }) => activity === "waiting");
  const first = waiting ?? running.at(0) ?? stopped.at(0);
  const [harness, ...others] = namesWith("tui");
  const steps: string[][] = [];
  if (stopped.some(({ should_run }) => should_run)) {
    steps.push(["hcom restore", "bring back the agents that were lost"]);
  }
  if (first?.activity === "waiting") steps.push(["hcom approvals", "see what waits for you"]);
  if (first) {
    if (running.length > 0) steps.push([`hcom attach ${first.name}`, "go to its pane"]);
    else steps.push([`hcom resume ${first.name}`, "bring it back"]);
    steps.push([`hcom ask ${first.name} "..."`, "get an answer"]);
  }
  steps.push(
    [`hcom ${harness}`, `start an agent; also ${others.join(" and ")}`],
    ["hcom sessions", "find a session to go on with"],
    ["hcom --help", "see every command"],
  );
  return steps.slice(0, 3);
}

export function overview(): void {
  using store = new Store(Deno.env.toObject());
  const [running, stopped] = [runningAgents(store), stoppedAgents(store)];
  const shown = [...running, ...stopped.filter(({ should_run }) => should_run)];
  print(shown.length > 0 ? agentTable(shown, currentScreen()) : "No agent is running.");
  print(`\nNext:\n${table(nextSteps(running, stopped)).replace(/^/gm, "  ")}`);
}
